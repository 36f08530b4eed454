#include "core/data/kaldi_reader.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

namespace earmark {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

absl::Status CutOff() { return Error(kInvalidKaldiFile, "it is cut off"); }

absl::StatusOr<double> ParseNumber(std::string_view word) {
  if (double value = 0; absl::SimpleAtod({word.data(), word.size()}, &value)) return value;
  return Error(kInvalidKaldiFile, "expected a number, but found {:.32?}", word);
}

}  // namespace

void KaldiReader::BeginObject() {
  binary_ = rest_.starts_with(std::string_view("\0B", 2));
  if (binary_) rest_.remove_prefix(2);
}

bool KaldiReader::AtEnd() const {
  return rest_.find_first_not_of(kSpaces) == std::string_view::npos;
}

std::string_view KaldiReader::Token() {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  if (AtEnd()) return {};
  rest_.remove_prefix(rest_.find_first_not_of(kSpaces));
  const std::string_view token = rest_.substr(0, rest_.find_first_of(kSpaces));
  rest_.remove_prefix(std::min(token.size() + 1, rest_.size()));
  return token;
}

absl::Status KaldiReader::Expect(std::string_view token) {
  const std::string_view found = Token();
  if (found == token) return absl::OkStatus();
  return Error(kInvalidKaldiFile, "expected {}, but found {:.32?}", token, found);
}

template <typename Number>
absl::StatusOr<std::vector<double>> KaldiReader::Take(std::size_t count) {
  if (count > rest_.size() / sizeof(Number)) return CutOff();
  std::vector<double> values(count);
  for (double& value : values) {
    Number number{};
    rest_.copy(reinterpret_cast<char*>(&number), sizeof number);
    rest_.remove_prefix(sizeof number);
    value = number;
  }
  return values;
}

// In binary, a number follows a byte with its size.
absl::StatusOr<int> KaldiReader::Integer() {
  double value = 0;
  if (binary_) {
    RETURN_IF_ERROR(Take<std::uint8_t>(1).status());
    ASSIGN_OR_RETURN(const std::vector<double> one, Take<std::int32_t>(1));
    value = one.front();
  } else {
    ASSIGN_OR_RETURN(value, ParseNumber(Token()));
  }
  if (value >= 0 && value <= INT32_MAX) return static_cast<int>(value);
  return Error(kInvalidKaldiFile, "{} is no size", value);
}

absl::StatusOr<double> KaldiReader::Real() {
  if (!binary_) return ParseNumber(Token());
  ASSIGN_OR_RETURN(const std::vector<double> size, Take<std::uint8_t>(1));
  ASSIGN_OR_RETURN(const std::vector<double> one,
                   size.front() == 4 ? Take<float>(1) : Take<double>(1));
  return one.front();
}

absl::StatusOr<KaldiArray> KaldiReader::Array() {
  ASSIGN_OR_RETURN(KaldiArray array, binary_ ? BinaryArray() : TextArray());
  if (std::ranges::all_of(array.values, [](double value) { return std::isfinite(value); }))
    return array;
  return Error(kInvalidKaldiFile, "it has a value that is not finite");
}

absl::StatusOr<KaldiArray> KaldiReader::Array(std::string_view token) {
  RETURN_IF_ERROR(Expect(token));
  return InContext(token, Array());
}

// The kind is F or D for the precision, and then V, M or P for a vector, matrix or triangle.
absl::StatusOr<KaldiArray> KaldiReader::BinaryArray() {
  const std::string_view kind = Token();
  if (kind.size() != 2 || !std::string_view("FD").contains(kind[0]) ||
      !std::string_view("VMP").contains(kind[1])) {
    return Error(kInvalidKaldiFile, "expected an uncompressed vector or matrix, but found {:.8?}",
                 kind);
  }
  ASSIGN_OR_RETURN(const std::size_t size, Integer());
  KaldiArray array{.rows = kind[1] == 'V' ? 1 : size};
  std::size_t count = kind[1] == 'P' ? size * (size + 1) / 2 : size;
  if (kind[1] == 'M') {
    ASSIGN_OR_RETURN(const std::size_t cols, Integer());
    count *= cols;
  }
  ASSIGN_OR_RETURN(array.values, kind[0] == 'F' ? Take<float>(count) : Take<double>(count));
  return array;
}

absl::StatusOr<KaldiArray> KaldiReader::TextArray() {
  RETURN_IF_ERROR(Expect("["));
  const std::size_t end = rest_.find(']');
  if (end == std::string_view::npos) return CutOff();
  KaldiArray array;
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(rest_.data(), rest_.size()).substr(0, end), '\n',
                      absl::SkipWhitespace())) {
    ++array.rows;
    for (const absl::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty())) {
      ASSIGN_OR_RETURN(array.values.emplace_back(), ParseNumber({word.data(), word.size()}));
    }
  }
  rest_.remove_prefix(end + 1);
  return array;
}

}  // namespace earmark
