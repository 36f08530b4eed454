#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/base/status.h"

namespace earmark {

struct MixArguments {
  std::filesystem::path speech;
  std::vector<std::filesystem::path> noises;
  // One value, or the two ends of a range.
  std::vector<double> snr_db;
  std::filesystem::path output;
  bool tests_only = false;
  std::uint64_t seed = 0;
};

absl::Status RunMix(const MixArguments& arguments);

}  // namespace earmark
