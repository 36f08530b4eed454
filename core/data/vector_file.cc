#include "core/data/vector_file.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <format>
#include <ranges>

#include <absl/strings/ascii.h>

#include "core/base/files.h"
#include "core/data/kaldi_reader.h"
#include "core/data/list_file.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNumpyMagic("\x93NUMPY\x01\x00", 8);

std::string ExtensionOf(const fs::path& file) {
  return absl::AsciiStrToLower(file.extension().string());
}
fs::path IdsBeside(fs::path file) { return file.replace_extension(".ids"); }

template <typename Number>
std::string_view BytesOf(std::span<const Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

template <typename Number>
Number NumberAt(std::string_view bytes, std::size_t index) {
  Number number{};
  std::memcpy(&number, bytes.data() + index * sizeof number, sizeof number);
  return number;
}

absl::StatusOr<std::vector<NamedVector>> ParseArchive(std::string_view bytes) {
  std::vector<NamedVector> vectors;
  for (KaldiReader reader(bytes); !reader.AtEnd();) {
    const std::string id(reader.Token());
    reader.BeginObject();
    ASSIGN_OR_RETURN(const KaldiArray array, InContext(std::format("{:.64?}", id), reader.Array()));
    if (array.rows != 1)
      return Error(kInvalidDataSet, "{:.64?} has {} rows, and a vector has one", id, array.rows);
    vectors.emplace_back(id, std::vector<float>(array.values.begin(), array.values.end()));
  }
  return vectors;
}

// The header is a Python dictionary, which numpy.save always writes in one way.
absl::StatusOr<std::vector<NamedVector>> ParseNumpy(std::string_view bytes,
                                                    std::span<const std::string> ids) {
  constexpr std::size_t kPreamble = kNumpyMagic.size() + sizeof(std::uint16_t);
  if (!bytes.starts_with(kNumpyMagic) || bytes.size() < kPreamble) {
    return Error(kInvalidDataSet, "it is no array from numpy.save");
  }
  const std::string_view header =
      bytes.substr(kPreamble, NumberAt<std::uint16_t>(bytes.substr(kNumpyMagic.size()), 0));
  const std::string_view data = bytes.substr(kPreamble + header.size());
  const bool is_double = header.contains("'<f8'");
  const std::size_t size = data.size() / ids.size() / (is_double ? sizeof(double) : sizeof(float));
  if ((!is_double && !header.contains("'<f4'")) ||
      !header.contains(std::format("({}, {})", ids.size(), size))) {
    return Error(kInvalidDataSet,
                 "it must be whole, and of float32 or float64 with a row for each of the {} ids, "
                 "but says {:.80?}",
                 ids.size(), header.substr(0, header.find('}') + 1));
  }
  const bool by_columns = header.contains("'fortran_order': True");
  std::vector<NamedVector> vectors;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    NamedVector& vector = vectors.emplace_back(ids[row], std::vector<float>(size));
    for (std::size_t col = 0; col < size; ++col) {
      const std::size_t index = by_columns ? col * ids.size() + row : row * size + col;
      vector.values[col] = is_double ? static_cast<float>(NumberAt<double>(data, index))
                                     : NumberAt<float>(data, index);
    }
  }
  return vectors;
}

std::string ToNumpy(std::span<const NamedVector> vectors) {
  constexpr std::uint16_t kHeaderBytes = 118;  // So that the data start at a multiple of 64.
  const std::string header =
      std::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", vectors.size(),
                  vectors.front().values.size());
  std::string file = std::format("{}{}{:<{}}\n", kNumpyMagic, BytesOf(std::span(&kHeaderBytes, 1)),
                                 header, kHeaderBytes - 1);
  for (const NamedVector& vector : vectors) file += BytesOf(std::span(vector.values));
  return file;
}

absl::StatusOr<std::string> ToArchive(std::span<const NamedVector> vectors, bool binary) {
  using namespace std::string_view_literals;
  std::string file;
  for (const auto& [id, values] : vectors) {
    if (std::ranges::any_of(id, absl::ascii_isspace)) {
      return Error(kInvalidDataSet, "{:?} has a space, which an archive's ids cannot; write .npy",
                   id);
    }
    file += id;
    if (binary) {
      const auto size = static_cast<std::int32_t>(values.size());
      file.append(" \0BFV \4"sv)
          .append(BytesOf(std::span(&size, 1)))
          .append(BytesOf(std::span(values)));
    } else {
      file += "  [ ";
      for (const float value : values) file += std::format("{} ", value);
      file += "]\n";
    }
  }
  return file;
}

}  // namespace

absl::StatusOr<std::vector<NamedVector>> ReadVectors(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file));
  if (ExtensionOf(file) != ".npy") return InContext(file.string(), ParseArchive(bytes));
  std::vector<std::string> ids;
  RETURN_IF_ERROR(ForEachLine(IdsBeside(file), [&](const ListLine& line) {
    ids.emplace_back(line.From(0));
    return absl::OkStatus();
  }));
  return InContext(file.string(), ParseNumpy(bytes, ids));
}

absl::Status CheckVectorFileName(const fs::path& file) {
  if (std::ranges::contains(std::array<std::string_view, 3>{".ark", ".txt", ".npy"},
                            ExtensionOf(file)))
    return absl::OkStatus();
  return Error(kInvalidOption, "{} must end in .ark, .txt or .npy", file.string());
}

absl::Status WriteVectors(const fs::path& file, std::span<const NamedVector> vectors) {
  RETURN_IF_ERROR(CheckVectorFileName(file));
  if (vectors.empty()) return Error(kTooLittleData, "there is no vector to write");
  if (ExtensionOf(file) != ".npy") {
    ASSIGN_OR_RETURN(const std::string archive, ToArchive(vectors, ExtensionOf(file) == ".ark"));
    return WriteFile(file, archive, Readers::kOwner);
  }
  std::string ids;
  for (const NamedVector& vector : vectors) ids += vector.id + '\n';
  RETURN_IF_ERROR(WriteFile(IdsBeside(file), ids));
  return WriteFile(file, ToNumpy(vectors), Readers::kOwner);
}

}  // namespace earmark
