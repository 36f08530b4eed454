// Matrices as the records of a journal.
#pragma once

#include <string>

#include "core/math/matrix.h"

namespace earmark {

// `Stored` is float, or Eigen::half where three digits will do.
template <typename Stored>
[[nodiscard]] std::string ToRecord(MatrixView matrix) {
  const Eigen::VectorX<Stored> values = matrix.reshaped<Eigen::RowMajor>().cast<Stored>();
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Stored)};
}

template <typename Stored>
[[nodiscard]] Matrix FromRecord(const std::string& record, Index columns) {
  using Table = Eigen::Matrix<Stored, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto values = static_cast<Index>(record.size() / sizeof(Stored));
  return Table::Map(reinterpret_cast<const Stored*>(record.data()), values / columns, columns)
      .template cast<float>();
}

}  // namespace earmark
