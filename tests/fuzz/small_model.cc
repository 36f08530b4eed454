#include "tests/fuzz/small_model.h"

#include <cmath>
#include <ranges>
#include <utility>
#include <vector>

#include "core/audio/resample.h"
#include "core/base/files.h"
#include "core/features/speech_detector.h"
#include "core/model/envelope.h"
#include "core/model/extractor_file.h"
#include "core/model/model_file.h"
#include "tests/fuzz/target.h"
#include "tests/support/sounds.h"
#include "tests/support/voices.h"

namespace earmark::fuzz {
namespace {

constexpr FileKind kModelFile{.name = "earmark-model", .version = 1, .failure = kInvalidModel};
constexpr FileKind kNoiseFile{.name = "earmark-noise", .version = 1, .failure = kInvalidNoiseModel};

constexpr int kBands = 12;
constexpr Index kComponents = 3;
constexpr Index kRank = 4;

// Values from -1 to 1 in no simple order.
Matrix Varied(Index rows, Index cols) {
  return Matrix::NullaryExpr(rows, cols, [](Index row, Index col) {
    return static_cast<float>(std::sin((row + 1) * (col + 2) * (row + col + 3)));
  });
}

stored::Tensor Filled(Index rows, Index cols, float value) {
  return ToTensor(Matrix::Constant(rows, cols, value));
}

// Each value goes with the one that is kRank further on, as in a clean vector and its noisy twin.
stored::Gaussian Twins(Index dimension, Precision precision) {
  const auto covariance = [](Index row, Index col) {
    return row == col ? 1.0 : 0.5 * (row % kRank == col % kRank);
  };
  return ToStored(Gaussian{.mean = VectorD::Zero(dimension),
                           .covariance = MatrixD::NullaryExpr(dimension, dimension, covariance)},
                  precision);
}

void Shrink(stored::Extractor& extractor) {
  stored::Features& features = *extractor.mutable_features();
  features.set_bands(kBands);
  features.set_cepstra(2);
  features.set_deltas(1);
  features.set_delta_deltas(1);
  features.clear_aligned_cepstra();
  const Index dimension = ReadFeatures(features)->cepstra.options().dimension();
  *extractor.mutable_weights() = Filled(1, kComponents, 1.F / kComponents);
  *extractor.mutable_means() = ToTensor(Varied(kComponents, dimension));
  *extractor.mutable_variances() = Filled(kComponents, dimension, 1);
  *extractor.mutable_loadings() = ToStored(ByteMatrix(Varied(kComponents * dimension, kRank)));
  extractor.clear_voices();
  *extractor.add_voices() = ToTensor(Varied(20, kBands), Precision::kHalf);
}

stored::NoiseModel SmallNoise(const std::string& fingerprint) {
  stored::NoiseModel noise;
  noise.set_name("hiss");
  for (const bool pmc : {false, true}) {
    stored::NoiseEntry& entry = *noise.add_entries();
    entry.set_extractor_fingerprint(fingerprint);
    entry.set_pmc_applied(pmc);
    entry.set_snr_db(5);
    *entry.mutable_pairs() = Twins(2 * kRank, Precision::kHalf);
    *entry.mutable_pairs()->mutable_mean() = ToTensor(Varied(1, 2 * kRank));
  }
  return noise;
}

}  // namespace

stored::Model SmallModel() {
  const std::string shipped = ReadFile(EARMARK_MODELS "/narrowband.model").value();
  stored::Model model;
  Require(model.ParseFromString(std::string(Unseal(kModelFile, shipped).value())));
  Shrink(*model.mutable_extractor());
  model.clear_detector();
  stored::Layer& hears_speech_in_all = *model.add_detector();
  *hears_speech_in_all.mutable_weights() =
      ToTensor(Matrix::Zero(Patches::Width(kBands), 1), Precision::kHalf);
  *hears_speech_in_all.mutable_bias() = Filled(1, 1, 10);
  *model.mutable_prior() = Twins(kRank, Precision::kSingle);
  *model.mutable_spectrum_mean() = Filled(1, kBands, 0);
  *model.mutable_spectrum_whitener() = ToTensor(Matrix::Identity(kBands - 1, kBands - 1));
  model.clear_noise_models();
  *model.add_noise_models() = SmallNoise(model.extractor().fingerprint());
  stored::Backend& backend = *model.mutable_backend();
  *backend.mutable_mean() = *backend.mutable_centre() = Filled(1, kRank, 0);
  *backend.mutable_whitener() = *backend.mutable_basis() = ToTensor(Matrix::Identity(kRank, kRank));
  *backend.mutable_between() = Filled(1, kRank, 1);
  return model;
}

Engine EngineOf(Model model) {
  std::vector<Model> models;
  models.push_back(std::move(model));
  return Engine(std::move(models));
}

const Engine& SmallEngine() {
  static const Engine engine =
      EngineOf(ParseModel(ModelFile(SmallModel().SerializeAsString())).value());
  return engine;
}

std::string ModelFile(std::string_view contents) { return Seal(kModelFile, contents); }
std::string NoiseFile(std::string_view contents) { return Seal(kNoiseFile, contents); }

const Audio& ShortRecording() {
  static const Audio audio = Resample(InHiss(Speech(Voice::kJune, 1.5), 5), 8'000);
  return audio;
}

absl::Status VerifyEveryWay(const Engine& engine, const Input& enrolment, const Input& probe,
                            TrialOptions options) {
  for (const Method method : kMethodNames | std::views::values) {
    options.method = method;
    ASSIGN_OR_RETURN(const Verdict verdict, engine.Verify(enrolment, probe, options));
    if (verdict.decision == Decision::kInconclusive) {
      Require(!verdict.reason.ok());
      return verdict.reason;
    }
    Require(std::isfinite(verdict.score) && std::isfinite(verdict.threshold));
    Require((verdict.decision == Decision::kAccept) == (verdict.score >= verdict.threshold));
  }
  return absl::OkStatus();
}

}  // namespace earmark::fuzz
