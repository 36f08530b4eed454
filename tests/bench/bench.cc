// What each stage of a request costs with the widest shipped model, on 3 s to 10 minutes of speech.
//
//   build/bin/earmark-bench --benchmark_filter=seconds:10$
#include <cstdint>
#include <map>
#include <string>

#include <benchmark/benchmark.h>

#include "core/audio/mix.h"
#include "core/audio/wav.h"
#include "core/engine/engine.h"
#include "core/features/digital_silence.h"
#include "core/features/speech_detector.h"
#include "core/math/kernels.h"
#include "core/model/model.h"
#include "tests/support/sounds.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

const Engine& Shipped() {
  static const Engine engine = Engine::Load(ShippedModelsDirectory()).value();
  return engine;
}

const Model& Widest() { return Shipped().models().front(); }
const UbmAdapter& Adapter() { return Widest().extractor.front_end.adapter(); }

// One noisy recording as each stage receives it.
struct Request {
  explicit Request(double seconds)
      : clean(Speech(Voice::kJune, seconds, 1)), noisy(InHiss(clean, 5)) {}

  Audio clean;
  Audio noisy;
  std::string clean_wav = EncodeWav(clean).value();
  std::string noisy_wav = EncodeWav(noisy).value();
  Matrix power = ScaleToUnitVoice(Widest().extractor.mel().Analyze(noisy.samples));
  Matrix features = Adapter().cepstra().VoiceFeatures(power, LoudFrames(power));
  CentredStatistics statistics = CollectCentred(Adapter().ubm(), features);
  Vector adapted = Widest().extractor.Extract(power, true);
};

Vector SelectAndCompensate(const Request& request) {
  const Model& model = Widest();
  std::vector<const NoiseModel*> database;
  database.reserve(model.noise_models.size());
  for (const NoiseModel& noise : model.noise_models) database.push_back(&noise);
  const VectorKind kind{.extractor_fingerprint = model.extractor.fingerprint, .pmc_applied = true};
  return ClosestNoise(request.adapted, kind, database, model.clean)
      .value()
      .entry->Compensate(request.adapted, model.prior, kDefaultMethod, 1);
}

// A WAV file against a stored voiceprint, as the server does it.
double Verify(const std::string& wav, Method method) {
  static const Audio enrolment = Speech(Voice::kJune, 20);
  static const v1::Voiceprint voiceprint = Shipped().Extract(enrolment).value();
  const Verdict verdict =
      Shipped().Verify(voiceprint, EncodedAudio{.bytes = wav}, {.method = method}).value();
  if (!verdict.reason.ok()) throw absl::BadStatusOrAccess(verdict.reason);
  return verdict.score;
}

const Request& RequestOf(std::int64_t seconds) {
  static std::map<std::int64_t, Request> requests;
  return requests.try_emplace(seconds, static_cast<double>(seconds)).first->second;
}

template <typename Work>
void AddStage(const char* name, Work work) {
  const auto time = [work](benchmark::State& state) {
    const Request& request = RequestOf(state.range(0));
    work(request);  // The first use of a noise entry fits its chain.
    for (auto _ : state) benchmark::DoNotOptimize(work(request));
  };
  benchmark::RegisterBenchmark(name, time)
      ->ArgName("seconds")
      ->ArgsProduct({{3, 10, 60, 600}})
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool kStagesAdded = [] {
  AddStage("Decode", [](const Request& r) { return Decode({.bytes = r.noisy_wav}).value(); });
  AddStage("DigitalSilence", [](const Request& r) { return WithoutDigitalSilence(r.noisy); });
  AddStage("Mel",
           [](const Request& r) { return Widest().extractor.mel().Analyze(r.noisy.samples); });
  AddStage("Detector", [](const Request& r) { return DetectSpeech(Widest().detector, r.power); });
  AddStage("Features", [](const Request& r) {
    return Adapter().cepstra().VoiceFeatures(r.power, LoudFrames(r.power));
  });
  AddStage("Alignment",
           [](const Request& r) { return CollectCentred(Adapter().ubm(), r.features); });
  AddStage("Pmc", [](const Request& r) {
    return Adapter().Adapt(SelectRows(r.power, PauseFrames(r.power)));
  });
  AddStage("Ivector", [](const Request& r) {
    return Widest().extractor.total_variability.Extract(r.statistics);
  });
  AddStage("SelectionAndChain", SelectAndCompensate);
  AddStage("VerifyPlain", [](const Request& r) { return Verify(r.clean_wav, Method::kNone); });
  AddStage("VerifyInNoise", [](const Request& r) { return Verify(r.noisy_wav, kDefaultMethod); });
  return true;
}();

// The product that gives a block of frames their likelihoods under every Gaussian.
template <typename Multiplier>
void LikelihoodProduct(benchmark::State& state, Multiplier multiply) {
  const Gmm& ubm = Adapter().ubm();
  const Matrix terms = Matrix::Random(state.range(0), 2 * ubm.dimension() + 1);
  const Matrix coefficients = Matrix::Random(terms.cols(), ubm.components());
  Matrix out(terms.rows(), coefficients.cols());
  for (auto _ : state) {
    multiply(terms, coefficients, out);
    benchmark::DoNotOptimize(out.data());
  }
  state.counters["flops"] = {2.0 * static_cast<double>(terms.size() * out.cols()),
                             benchmark::Counter::kIsIterationInvariantRate};
}

void MultiplyByEigen(const Matrix& left, const Matrix& right, Matrix& out) {
  out.noalias() = left * right;
}

BENCHMARK_CAPTURE(LikelihoodProduct, Highway, Multiply)->ArgName("frames")->Arg(96)->Arg(1000);
BENCHMARK_CAPTURE(LikelihoodProduct, Eigen, MultiplyByEigen)->ArgName("frames")->Arg(96)->Arg(1000);

}  // namespace
}  // namespace earmark
