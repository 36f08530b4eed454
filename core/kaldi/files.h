// The files of a Kaldi i-vector system, in Earmark's terms.
#pragma once

#include <filesystem>

#include "core/base/status.h"
#include "core/kaldi/front_end.h"
#include "core/scoring/backend.h"

namespace earmark::kaldi {

struct System {
  FrontEnd front_end;
  TotalVariability total_variability;
  Backend backend;
};

// docs/kaldi.md lists the names that it looks for in `folder`.
absl::StatusOr<System> ReadSystem(const std::filesystem::path& folder);

}  // namespace earmark::kaldi
