// Vectors with ids, as a Kaldi archive or a NumPy array. The file's extension says which.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace earmark {

struct NamedVector {
  std::string id;
  std::vector<float> values;

  bool operator==(const NamedVector&) const = default;
};

// NAME.npy has a row for each line of NAME.ids. Any other file is an archive, in text or binary.
absl::StatusOr<std::vector<NamedVector>> ReadVectors(const std::filesystem::path& file);

absl::Status CheckVectorFileName(const std::filesystem::path& file);

// NAME.ark is written in binary, and NAME.txt as text. The vectors have one size.
absl::Status WriteVectors(const std::filesystem::path& file, std::span<const NamedVector> vectors);

}  // namespace earmark
