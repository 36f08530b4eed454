#include "core/model/extractor_file.h"

#include <utility>

#include "core/base/checks.h"
#include "core/math/kernels.h"
#include "core/model/envelope.h"

namespace earmark {
namespace {

absl::StatusOr<Gmm> ReadUbm(const stored::Extractor& extractor, Index dimension,
                            std::vector<int> aligned) {
  ASSIGN_OR_RETURN(const Vector weights, ReadVector("weights", extractor.weights(), kAnyExtent));
  ASSIGN_OR_RETURN(Matrix means, ReadMatrix("means", extractor.means(), weights.size(), dimension));
  ASSIGN_OR_RETURN(Matrix variances,
                   ReadMatrix("variances", extractor.variances(), weights.size(), dimension));
  if (weights.minCoeff() <= 0 || variances.minCoeff() <= 0) {
    return Error(kInvalidModel, "the UBM has a weight or variance that is not positive");
  }
  return Gmm(weights, std::move(means), std::move(variances), std::move(aligned));
}

absl::StatusOr<TotalVariability> ReadLoadings(const stored::Extractor& extractor, const Gmm& ubm) {
  ASSIGN_OR_RETURN(ByteMatrix loadings, ReadByteMatrix("loadings", extractor.loadings(),
                                                       ubm.components() * ubm.dimension()));
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "the rank", loadings.cols(), 1, kLargestDimension));
  return TotalVariability(std::move(loadings), ubm.components());
}

absl::StatusOr<OwnExtractor> ReadOwn(const stored::Extractor& extractor) {
  ASSIGN_OR_RETURN(FeatureMakers makers, ReadFeatures(extractor.features()));
  const CepstrumOptions cepstra = makers.cepstra.options();
  ASSIGN_OR_RETURN(Gmm ubm, ReadUbm(extractor, cepstra.dimension(), cepstra.AlignedFeatures()));
  ASSIGN_OR_RETURN(TotalVariability total_variability, ReadLoadings(extractor, ubm));
  std::vector<Matrix> voices;
  for (const stored::Tensor& voice : extractor.voices()) {
    ASSIGN_OR_RETURN(const Matrix logs, ReadMatrix("voices", voice, kAnyExtent, cepstra.bands));
    voices.emplace_back(logs.array().min(30).exp());
  }
  return OwnExtractor{.front_end = {std::move(makers), std::move(ubm), std::move(voices)},
                      .total_variability = std::move(total_variability)};
}

absl::StatusOr<kaldi::Gaussians> ReadGaussians(const stored::FullGaussians& gaussians,
                                               const Gmm& ubm) {
  kaldi::Gaussians result;
  ASSIGN_OR_RETURN(result.means,
                   ReadMatrix("means", gaussians.means(), ubm.components(), ubm.dimension()));
  ASSIGN_OR_RETURN(result.whiteners, ReadMatrix("whiteners", gaussians.whiteners(),
                                                result.means.size(), ubm.dimension()));
  return result;
}

absl::StatusOr<KaldiExtractor> ReadKaldi(const stored::Extractor& extractor) {
  const kaldi::Settings& settings = extractor.kaldi().features();
  RETURN_IF_ERROR(kaldi::Validate(settings));
  ASSIGN_OR_RETURN(FeatureMakers gates, ReadFeatures(extractor.features()));
  if (static_cast<float>(gates.mel.sample_rate_hz()) != settings.sample_frequency()) {
    return Error(kInvalidModel, "the extractor states two sample rates");
  }
  ASSIGN_OR_RETURN(Gmm diagonal, ReadUbm(extractor, kaldi::FeatureCount(settings), {}));
  ASSIGN_OR_RETURN(TotalVariability total_variability, ReadLoadings(extractor, diagonal));
  ASSIGN_OR_RETURN(kaldi::Gaussians gaussians,
                   ReadGaussians(extractor.kaldi().extractor(), diagonal));
  kaldi::Ubm ubm{.diagonal = std::move(diagonal)};
  if (extractor.kaldi().has_ubm()) {
    ASSIGN_OR_RETURN(ubm.full, ReadGaussians(extractor.kaldi().ubm(), ubm.diagonal));
  }
  return KaldiExtractor{.gates = std::move(gates),
                        .front_end = {settings, std::move(ubm), std::move(gaussians)},
                        .total_variability = std::move(total_variability)};
}

void Store(const MelAnalyzer& mel, const CepstrumOptions& cepstra, stored::Features& features) {
  features.set_sample_rate_hz(mel.sample_rate_hz());
  features.set_bands(cepstra.bands);
  features.set_cepstra(cepstra.cepstra);
  features.set_deltas(cepstra.deltas);
  features.set_delta_deltas(cepstra.delta_deltas);
  features.set_warp_hz(mel.warp_hz());
  features.set_aligned_cepstra(cepstra.aligned_cepstra);
  features.set_floor(cepstra.floor);
  features.set_normalize_variance(cepstra.normalize_variance);
}

void Store(const Gmm& ubm, const TotalVariability& total_variability, stored::Extractor& result) {
  *result.mutable_weights() = ToTensor(ubm.weights().transpose());
  *result.mutable_means() = ToTensor(ubm.means());
  *result.mutable_variances() = ToTensor(ubm.variances());
  *result.mutable_loadings() = ToStored(total_variability.loadings());
}

void Store(const kaldi::Gaussians& gaussians, stored::FullGaussians& result) {
  *result.mutable_means() = ToTensor(gaussians.means);
  *result.mutable_whiteners() = ToTensor(gaussians.whiteners);
}

void Store(const OwnExtractor& own, stored::Extractor& result) {
  const UbmAdapter& adapter = own.front_end.adapter();
  Store(own.front_end.mel(), adapter.cepstra().options(), *result.mutable_features());
  Store(adapter.ubm(), own.total_variability, result);
  for (const Matrix& voice : adapter.voices()) {
    *result.add_voices() = ToTensor(LogAbove(voice, 1e-30F), Precision::kHalf);
  }
}

void Store(const KaldiExtractor& imported, stored::Extractor& result) {
  const kaldi::Ubm& ubm = imported.front_end.ubm();
  Store(imported.gates.mel, imported.gates.cepstra.options(), *result.mutable_features());
  Store(ubm.diagonal, imported.total_variability, result);
  stored::KaldiFrontEnd& front_end = *result.mutable_kaldi();
  *front_end.mutable_features() = imported.front_end.settings();
  if (ubm.full) Store(*ubm.full, *front_end.mutable_ubm());
  Store(imported.front_end.extractor(), *front_end.mutable_extractor());
}

void Store(const NoExtractor& none, stored::Extractor& result) {
  result.set_vector_dimension(static_cast<int>(none.dimension));
}

}  // namespace

absl::StatusOr<FeatureMakers> ReadFeatures(const stored::Features& features) {
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "features.sample_rate_hz", features.sample_rate_hz(),
                             8'000, 48'000));
  if (features.sample_rate_hz() % kFramesPerSecond != 0) {
    return Error(kInvalidModel, "features.sample_rate_hz is {}, and must be a multiple of {}",
                 features.sample_rate_hz(), kFramesPerSecond);
  }
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "features.bands", features.bands(), 8, 80));
  RETURN_IF_ERROR(
      CheckRange(kInvalidModel, "features.cepstra", features.cepstra(), 1, features.bands() - 1));
  RETURN_IF_ERROR(
      CheckRange(kInvalidModel, "features.deltas", features.deltas(), 0, features.cepstra()));
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "features.delta_deltas", features.delta_deltas(), 0,
                             features.deltas()));
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "features.aligned_cepstra", features.aligned_cepstra(),
                             0, features.cepstra()));
  const float warp_hz = features.has_warp_hz() ? features.warp_hz() : kMelWarpHz;
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "features.warp_hz", warp_hz, kMelWarpHz, 1e5));
  const float floor = features.has_floor() ? features.floor() : CepstrumOptions().floor;
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "features.floor", floor, 1e-20, 1));
  return FeatureMakers{
      .mel = {features.sample_rate_hz(), features.bands(), warp_hz, Tones::kRemoved},
      .cepstra = CepstrumMaker({.bands = features.bands(),
                                .cepstra = features.cepstra(),
                                .deltas = features.deltas(),
                                .delta_deltas = features.delta_deltas(),
                                .aligned_cepstra = features.aligned_cepstra(),
                                .floor = floor,
                                .normalize_variance = features.normalize_variance()})};
}

stored::Extractor ToStored(const Extractor& extractor) {
  stored::Extractor result;
  result.set_fingerprint(extractor.fingerprint);
  std::visit([&](const auto& kind) { Store(kind, result); }, extractor.kind);
  return result;
}

absl::StatusOr<Extractor> ReadExtractor(const stored::Extractor& extractor) {
  Extractor result{.fingerprint = extractor.fingerprint()};
  if (const int dimension = extractor.vector_dimension(); dimension != 0) {
    RETURN_IF_ERROR(
        CheckRange(kInvalidModel, "the vectors' dimension", dimension, 2, kLargestDimension));
    result.kind = NoExtractor{dimension};
  } else if (extractor.has_kaldi()) {
    ASSIGN_OR_RETURN(result.kind, ReadKaldi(extractor));
  } else {
    ASSIGN_OR_RETURN(result.kind, ReadOwn(extractor));
  }
  if (result.fingerprint.empty()) return Error(kInvalidModel, "the fingerprint is missing");
  return result;
}

absl::StatusOr<Extractor> Finalize(const Extractor& extractor) {
  constexpr std::size_t kFingerprintDigits = 16;
  stored::Extractor contents = ToStored(extractor);
  contents.set_fingerprint(Sha256(contents.SerializeAsString()).substr(0, kFingerprintDigits));
  return ReadExtractor(contents);
}

}  // namespace earmark
