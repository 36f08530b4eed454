// Reads what Kaldi writes, in its text form or its binary one.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace earmark {

inline constexpr Reason kInvalidKaldiFile{absl::StatusCode::kInvalidArgument, "INVALID_KALDI_FILE"};

// A matrix row after row, a vector as one row, or a symmetric matrix as its lower triangle.
struct KaldiArray {
  std::size_t rows = 0;
  std::vector<double> values;
};

// The bytes must outlive it.
class KaldiReader {
 public:
  explicit KaldiReader(std::string_view bytes) : rest_(bytes) {}

  // Each object says at its start whether it is binary.
  void BeginObject();
  [[nodiscard]] bool AtEnd() const;

  // The next word, such as <Plda> or an archive's key. Empty at the end.
  std::string_view Token();
  absl::Status Expect(std::string_view token);
  absl::StatusOr<int> Integer();
  absl::StatusOr<double> Real();
  // Its values are finite.
  absl::StatusOr<KaldiArray> Array();
  // The same, after the token that names it.
  absl::StatusOr<KaldiArray> Array(std::string_view token);

 private:
  template <typename Number>
  absl::StatusOr<std::vector<double>> Take(std::size_t count);
  absl::StatusOr<KaldiArray> BinaryArray();
  absl::StatusOr<KaldiArray> TextArray();

  std::string_view rest_;
  bool binary_ = false;
};

}  // namespace earmark
