#include "core/model/extractor_file.h"

#include <utility>

#include "core/base/checks.h"
#include "core/math/kernels.h"
#include "core/model/envelope.h"

namespace earmark {
namespace {

constexpr Index kLargestRank = 1024;

absl::StatusOr<Gmm> ReadUbm(const stored::Extractor& extractor, const CepstrumOptions& cepstra) {
  const Index dimension = cepstra.dimension();
  ASSIGN_OR_RETURN(const Vector weights, ReadVector("weights", extractor.weights(), kAnyExtent));
  ASSIGN_OR_RETURN(Matrix means, ReadMatrix("means", extractor.means(), weights.size(), dimension));
  ASSIGN_OR_RETURN(Matrix variances,
                   ReadMatrix("variances", extractor.variances(), weights.size(), dimension));
  if (weights.minCoeff() <= 0 || variances.minCoeff() <= 0) {
    return Error(kInvalidModel, "the UBM has a weight or variance that is not positive");
  }
  return Gmm(weights, std::move(means), std::move(variances), cepstra.AlignedFeatures());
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
                                .floor = floor})};
}

stored::Extractor ToStored(const Extractor& extractor) {
  const UbmAdapter& adapter = extractor.front_end.adapter();
  const CepstrumOptions& cepstra = adapter.cepstra().options();
  stored::Extractor result;
  result.set_fingerprint(extractor.fingerprint);
  stored::Features& features = *result.mutable_features();
  features.set_sample_rate_hz(extractor.mel().sample_rate_hz());
  features.set_bands(cepstra.bands);
  features.set_cepstra(cepstra.cepstra);
  features.set_deltas(cepstra.deltas);
  features.set_delta_deltas(cepstra.delta_deltas);
  features.set_warp_hz(extractor.mel().warp_hz());
  features.set_aligned_cepstra(cepstra.aligned_cepstra);
  features.set_floor(cepstra.floor);
  *result.mutable_weights() = ToTensor(adapter.ubm().weights().transpose());
  *result.mutable_means() = ToTensor(adapter.ubm().means());
  *result.mutable_variances() = ToTensor(adapter.ubm().variances());
  *result.mutable_loadings() = ToStored(extractor.total_variability.loadings());
  for (const Matrix& voice : adapter.voices()) {
    *result.add_voices() = ToTensor(LogAbove(voice, 1e-30F), Precision::kHalf);
  }
  return result;
}

absl::StatusOr<Extractor> ReadExtractor(const stored::Extractor& extractor) {
  ASSIGN_OR_RETURN(FeatureMakers makers, ReadFeatures(extractor.features()));
  const CepstrumOptions cepstra = makers.cepstra.options();
  ASSIGN_OR_RETURN(Gmm ubm, ReadUbm(extractor, cepstra));
  const Index components = ubm.components();
  ASSIGN_OR_RETURN(ByteMatrix loadings, ReadByteMatrix("loadings", extractor.loadings(),
                                                       components * cepstra.dimension()));
  RETURN_IF_ERROR(CheckRange(kInvalidModel, "the rank", loadings.cols(), 1, kLargestRank));
  std::vector<Matrix> voices;
  for (const stored::Tensor& voice : extractor.voices()) {
    ASSIGN_OR_RETURN(const Matrix logs, ReadMatrix("voices", voice, kAnyExtent, cepstra.bands));
    voices.emplace_back(logs.array().min(30).exp());
  }
  if (extractor.fingerprint().empty()) return Error(kInvalidModel, "the fingerprint is missing");
  return Extractor{.front_end = {std::move(makers), std::move(ubm), std::move(voices)},
                   .total_variability = {std::move(loadings), components},
                   .fingerprint = extractor.fingerprint()};
}

absl::StatusOr<Extractor> Finalize(const Extractor& extractor) {
  constexpr std::size_t kFingerprintDigits = 16;
  stored::Extractor contents = ToStored(extractor);
  contents.set_fingerprint(Sha256(contents.SerializeAsString()).substr(0, kFingerprintDigits));
  return ReadExtractor(contents);
}

}  // namespace earmark
