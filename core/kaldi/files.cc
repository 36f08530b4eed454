#include "core/kaldi/files.h"

#include <cmath>
#include <ranges>
#include <utility>

#include "core/base/files.h"
#include "core/data/kaldi_reader.h"
#include "core/math/kernels.h"
#include "core/math/moments.h"
#include "core/math/symmetric.h"

namespace earmark::kaldi {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

constexpr Index kAny = -1;

std::optional<fs::path> FirstPresent(const fs::path& folder, Names names) {
  for (const std::string_view name : names) {
    if (fs::exists(folder / name)) return folder / name;
  }
  return std::nullopt;
}

// What `parse` makes of the first of those files that is there.
template <typename Parse>
std::invoke_result_t<Parse, KaldiReader&> Read(const fs::path& folder, Names names,
                                               const Parse& parse) {
  const std::optional<fs::path> file = FirstPresent(folder, names);
  if (!file) return Error(kFileError, "{} has none of {:n}", folder.string(), names);
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(*file));
  KaldiReader reader(bytes);
  reader.BeginObject();
  return InContext(file->string(), parse(reader));
}

absl::StatusOr<MatrixD> Shaped(const absl::StatusOr<KaldiArray>& array, Index rows, Index cols) {
  RETURN_IF_ERROR(array.status());
  const auto found_rows = static_cast<Index>(array->rows);
  const Index found_cols = std::ssize(array->values) / std::max<Index>(found_rows, 1);
  if (found_cols == 0 || found_rows * found_cols != std::ssize(array->values) ||
      (rows != kAny && found_rows != rows) || (cols != kAny && found_cols != cols)) {
    return Error(kInvalidKaldiFile, "an array is {} x {}, where the other files call for {} x {}",
                 found_rows, found_cols, rows == kAny ? found_rows : rows,
                 cols == kAny ? found_cols : cols);
  }
  return MatrixD::Map(array->values.data(), found_rows, found_cols);
}

struct Covariance {
  MatrixD matrix;
  Matrix whitener;
};

absl::StatusOr<Covariance> ReadPrecision(KaldiReader& reader, Index size) {
  ASSIGN_OR_RETURN(const KaldiArray packed, reader.Array());
  if (std::ssize(packed.values) != PackedSize(size))
    return Error(kInvalidKaldiFile, "a precision matrix is not {0} x {0}", size);
  const MatrixD precision = MatrixD::NullaryExpr(size, size, [&](Index row, Index col) {
    return packed.values[PackedSize(std::max(row, col)) + std::min(row, col)];
  });
  const std::optional<MatrixD> root = Whitener(precision);
  const MatrixD covariance = root ? MatrixD(root->transpose() * *root) : precision;
  const std::optional<MatrixD> whitener = Whitener(covariance);
  if (!whitener) return Error(kInvalidKaldiFile, "a precision matrix is not positive definite");
  return Covariance{.matrix = covariance, .whitener = whitener->cast<float>()};
}

// Kaldi stores each mean multiplied by its precision.
absl::StatusOr<Ubm> ParseUbm(KaldiReader& reader, Index size) {
  const std::string_view kind = reader.Token();
  const bool is_full = kind == "<FullGMM>";
  if (!is_full && kind != "<DiagGMM>")
    return Error(kInvalidKaldiFile, "it is {:.32?}, and no UBM", kind);
  RETURN_IF_ERROR(reader.Array("<GCONSTS>").status());
  ASSIGN_OR_RETURN(const MatrixD weights, Shaped(reader.Array("<WEIGHTS>"), 1, kAny));
  ASSIGN_OR_RETURN(MatrixD means,
                   Shaped(reader.Array(is_full ? "<MEANS_INVCOVARS>" : "<MEANS_INVVARS>"),
                          weights.size(), kAny));
  if (means.cols() != size) {
    return Error(
        kInvalidKaldiFile,
        "it is for {} features, and the settings make {}: check mfcc.conf, delta_opts and columns",
        means.cols(), size);
  }
  MatrixD variances(means.rows(), size);
  std::vector<Matrix> whiteners;
  if (is_full) {
    RETURN_IF_ERROR(reader.Expect("<INV_COVARS>"));
    for (Index c = 0; c < means.rows(); ++c) {
      ASSIGN_OR_RETURN(Covariance covariance, ReadPrecision(reader, size));
      means.row(c) = (covariance.matrix * means.row(c).transpose()).transpose();
      variances.row(c) = covariance.matrix.diagonal();
      whiteners.push_back(std::move(covariance.whitener));
    }
  } else {
    ASSIGN_OR_RETURN(const MatrixD precisions,
                     Shaped(reader.Array("<INV_VARS>"), means.rows(), size));
    variances = precisions.cwiseInverse();
    means = means.cwiseProduct(variances);
  }
  Ubm ubm{.diagonal = {weights.row(0).cast<float>().cwiseMax(1e-20F), means.cast<float>(),
                       variances.cast<float>()}};
  if (is_full) ubm.full = {.means = ubm.diagonal.means(), .whiteners = Stack(whiteners)};
  return ubm;
}

// Kaldi's Gaussian c has the mean M_c w, and w the prior mean (offset, 0, ...), which it takes off
// the result. So the first column of M_c times the offset is the mean that ours has apart.
absl::StatusOr<std::pair<Gaussians, Matrix>> ParseExtractor(KaldiReader& reader, const Gmm& ubm) {
  RETURN_IF_ERROR(reader.Expect("<IvectorExtractor>"));
  ASSIGN_OR_RETURN(const KaldiArray weight_projections, reader.Array("<w>"));
  if (!weight_projections.values.empty())
    return Error(kInvalidKaldiFile, "Earmark cannot honour --use-weights=true");
  RETURN_IF_ERROR(reader.Array("<w_vec>").status());
  RETURN_IF_ERROR(reader.Expect("<M>"));
  ASSIGN_OR_RETURN(const int components, reader.Integer());
  if (components != ubm.components())
    return Error(kInvalidKaldiFile, "it has {} Gaussians, and the UBM {}", components,
                 ubm.components());
  std::vector<Matrix> loadings;
  Matrix means(components, ubm.dimension());
  for (int c = 0; c < components; ++c) {
    ASSIGN_OR_RETURN(const MatrixD block, Shaped(reader.Array(), ubm.dimension(),
                                                 c == 0 ? kAny : loadings.front().cols()));
    means.row(c) = loadings.emplace_back(block.cast<float>()).col(0);
  }
  RETURN_IF_ERROR(reader.Expect("<SigmaInv>"));
  std::vector<Matrix> whiteners;
  for (Matrix& block : loadings) {
    ASSIGN_OR_RETURN(Covariance covariance, ReadPrecision(reader, ubm.dimension()));
    block = Product(whiteners.emplace_back(std::move(covariance.whitener)), block);
  }
  RETURN_IF_ERROR(reader.Expect("<IvectorOffset>"));
  ASSIGN_OR_RETURN(const double offset, reader.Real());
  return std::pair(
      Gaussians{.means = static_cast<float>(offset) * means, .whiteners = Stack(whiteners)},
      Stack(loadings));
}

// The LDA's last column, if it has one more, is added; that folds into the mean.
absl::Status ParseLda(KaldiReader& reader, Backend& backend) {
  const Index rank = backend.mean.size();
  const absl::StatusOr<KaldiArray> array = reader.Array();
  const absl::StatusOr<MatrixD> affine = Shaped(array, kAny, rank + 1);
  ASSIGN_OR_RETURN(const MatrixD lda, affine.ok() ? affine : Shaped(array, kAny, rank));
  const MatrixD linear = lda.leftCols(rank);
  const MatrixD transposed = linear.transpose();
  if (affine.ok())
    backend.mean -= (transposed * Solve(linear * transposed, lda.rightCols(1))).cast<float>();
  backend.whitener = linear.cast<float>();
  return absl::OkStatus();
}

// Kaldi scales vectors to the root of their dimension, and Earmark to 1.
absl::Status ParsePlda(KaldiReader& reader, Backend& backend) {
  const Index size = backend.whitener.rows();
  ASSIGN_OR_RETURN(const MatrixD mean, Shaped(reader.Array("<Plda>"), 1, size));
  ASSIGN_OR_RETURN(const MatrixD transform, Shaped(reader.Array(), size, size));
  ASSIGN_OR_RETURN(const MatrixD between, Shaped(reader.Array(), 1, size));
  backend.centre = (mean.row(0) / std::sqrt(size)).cast<float>();
  backend.basis = (transform * std::sqrt(size)).cast<float>();
  backend.between = between.row(0).cast<float>();
  backend.rescales = true;
  return absl::OkStatus();
}

absl::StatusOr<Backend> ReadBackend(const fs::path& folder, Index rank) {
  ASSIGN_OR_RETURN(const MatrixD mean, Read(folder, {"mean.vec", "mean"}, [&](KaldiReader& reader) {
                     return Shaped(reader.Array(), 1, rank);
                   }));
  Backend backend{.mean = mean.row(0).cast<float>(), .whitener = Matrix::Identity(rank, rank)};
  if (const Names lda{"transform.mat", "lda"}; FirstPresent(folder, lda)) {
    RETURN_IF_ERROR(
        Read(folder, lda, [&](KaldiReader& reader) { return ParseLda(reader, backend); }));
  }
  RETURN_IF_ERROR(
      Read(folder, {"plda"}, [&](KaldiReader& reader) { return ParsePlda(reader, backend); }));
  return backend;
}

absl::StatusOr<Settings> ReadSettings(const fs::path& folder) {
  Settings settings = DefaultSettings();
  for (const std::string_view name :
       {"mfcc.conf", "vad.conf", "delta_opts", "cmvn_opts", "columns"}) {
    if (name != "mfcc.conf" && !fs::exists(folder / name)) continue;
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile(folder / name));
    RETURN_IF_ERROR(InContext((folder / name).string(),
                              (name == "columns" ? ApplyColumns : ApplyOptions)(text, settings)));
  }
  RETURN_IF_ERROR(Validate(settings));
  return settings;
}

}  // namespace

absl::StatusOr<System> ReadSystem(const fs::path& folder) {
  ASSIGN_OR_RETURN(const Settings settings, ReadSettings(folder));
  ASSIGN_OR_RETURN(
      Ubm ubm, Read(folder, {"final.ubm", "final.dubm", "ubm"},
                    [&](KaldiReader& reader) { return ParseUbm(reader, FeatureCount(settings)); }));
  ASSIGN_OR_RETURN(auto extractor,
                   Read(folder, {"final.ie", "extractor"},
                        [&](KaldiReader& reader) { return ParseExtractor(reader, ubm.diagonal); }));
  auto& [gaussians, loadings] = extractor;
  ASSIGN_OR_RETURN(Backend backend, ReadBackend(folder, loadings.cols()));
  const Index components = ubm.diagonal.components();
  return System{.front_end = {settings, std::move(ubm), std::move(gaussians)},
                .total_variability = {ByteMatrix(loadings), components},
                .backend = std::move(backend)};
}

}  // namespace earmark::kaldi
