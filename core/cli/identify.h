#pragma once

#include <filesystem>

#include "core/base/status.h"
#include "core/identification/method.h"

namespace earmark {

struct IdentifyArguments {
  std::filesystem::path enrolments;
  std::filesystem::path tests;
  IdentificationMethod method = kDefaultIdentificationMethod;
};

absl::Status RunIdentify(const IdentifyArguments& arguments);

}  // namespace earmark
