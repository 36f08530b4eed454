// Times the engine in process: the processor's limits, each stage of a request, and whole requests
// with the recordings that are named. tests/bench/run makes tables of it.
//
//   build/bin/earmark-bench --benchmark_filter=/10$ [FILE...]
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <string>

#include <benchmark/benchmark.h>

#include "core/base/files.h"
#include "core/engine/engine.h"
#include "core/features/digital_silence.h"
#include "core/features/speech_detector.h"
#include "core/math/kernels.h"
#include "core/model/model.h"
#include "core/training/noise_learning.h"
#include "tests/support/sounds.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

const Engine& Shipped() {
  static const Engine engine = Engine::Load(ShippedModelsDirectory()).value();
  return engine;
}

const Model& Widest() { return Shipped().models().front(); }
const OwnExtractor& Parts() { return std::get<OwnExtractor>(Widest().extractor.kind); }
const UbmAdapter& Adapter() { return Parts().front_end.adapter(); }

// One noisy recording as each stage receives it.
struct Request {
  explicit Request(double seconds) : noisy(InHiss(Speech(Voice::kJune, seconds, 1), 5)) {}

  Audio noisy;
  FineSpectra spectra = Widest().extractor.mel().AnalyzeFinely(noisy.samples);
  Matrix power = ScaleToUnitVoice(spectra.power);
  Matrix features = Adapter().cepstra().VoiceFeatures(power, LoudFrames(power));
  CentredStatistics statistics = CollectCentred(Adapter().ubm(), features);
  Vector adapted = Parts().total_variability.Extract(Parts().front_end.Collect(power, true));
};

// What a stage cannot do without.
struct Cost {
  Index flops = 0;
  Index bytes = 0;
};

// A real transform of 512 points, the window, the powers, and two triangles over each bin.
Cost MelCost(const Request& r) {
  return {.flops = r.power.rows() * (11'520 + 1'200 + 768 + 1'024)};
}

Cost DetectorCost(const Request& r) {
  Index weights = 0;
  for (const Layer& layer : Widest().detector) weights += layer.weights.size();
  return {.flops = 2 * weights * r.power.rows() / Patches::kHopFrames};
}

// For one frame: a logarithm of each band, the cosines, and the filters over time.
Index FeatureFlops() {
  const CepstrumOptions& o = Adapter().cepstra().options();
  return Index{o.bands} * (20 + 2 * o.cepstra) + 2 * Index{4 * o.deltas + 9 * o.delta_deltas};
}

Cost AlignmentCost(const Request& r) {
  const Gmm& ubm = Adapter().ubm();
  const Posteriors posteriors = ubm.Align(r.features, kUbmAlignment);
  Index shares = 0;
  for (Index frame = 0; frame < posteriors.frames(); ++frame)
    shares += std::ssize(posteriors[frame]);
  return {.flops = 2 * (r.features.rows() * (2 * std::ssize(ubm.aligned()) + 1) * ubm.components() +
                        shares * ubm.dimension())};
}

Cost PmcCost(const Request& /*r*/) {
  Index frames = 0;
  for (const Matrix& voice : Adapter().voices()) frames += voice.rows();
  return {.flops = frames * (FeatureFlops() + 4 * Adapter().ubm().dimension())};
}

Cost IvectorCost(const Request& /*r*/) {
  const Index rank = Widest().extractor.dimension();
  return {.bytes = Adapter().ubm().components() *
                   (Adapter().ubm().dimension() * rank + rank * (rank + 1) / 2)};
}

// A triangle of bytes for each entry of the path, and one matrix of floats.
Cost SelectionCost(const Request& /*r*/) {
  Index entries = 0;
  for (const NoiseModel& noise : Widest().noise_models) entries += std::ssize(noise.entries) / 2;
  const Index square = Widest().extractor.dimension() * Widest().extractor.dimension();
  return {.bytes = entries * square / 2 + 4 * square};
}

template <typename Work>
void Time(benchmark::State& state, const Cost& cost, const Work& work) {
  work();  // The first use of a noise entry fits its chain.
  for (auto _ : state) benchmark::DoNotOptimize(work());
  state.counters["flops"] = static_cast<double>(cost.flops);
  state.counters["bytes"] = static_cast<double>(cost.bytes);
}

benchmark::internal::Benchmark* Add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& time) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
  return benchmark::RegisterBenchmark(name.c_str(), time)->Unit(benchmark::kMillisecond);
}

template <typename Work>
void AddStage(const std::string& name, Cost (*cost)(const Request&), Work work) {
  Add("Stage/" + name, [=](benchmark::State& state) {
    const Request request(static_cast<double>(state.range(0)));
    Time(state, cost(request), [&] { return work(request); });
  })->ArgsProduct({{3, 10, 60, 600}});
}

void AddStages() {
  AddStage(
      "DigitalSilence",
      [](const Request& r) { return Cost{.bytes = 8 * std::ssize(r.noisy.samples)}; },
      [](const Request& r) { return WithoutDigitalSilence(r.noisy); });
  AddStage("Mel", MelCost, [](const Request& r) {
    return Widest().extractor.mel().AnalyzeFinely(r.noisy.samples);
  });
  AddStage("Detector", DetectorCost,
           [](const Request& r) { return DetectSpeech(Widest().detector, r.spectra); });
  AddStage(
      "Features", [](const Request& r) { return Cost{.flops = r.power.rows() * FeatureFlops()}; },
      [](const Request& r) {
        return Adapter().cepstra().VoiceFeatures(r.power, LoudFrames(r.power));
      });
  AddStage("Pmc", PmcCost, [](const Request& r) {
    return Adapter().Adapt(SelectRows(r.power, PauseFrames(r.power)));
  });
  AddStage("Alignment", AlignmentCost,
           [](const Request& r) { return CollectCentred(Adapter().ubm(), r.features); });
  AddStage("Ivector", IvectorCost,
           [](const Request& r) { return Parts().total_variability.Extract(r.statistics); });
  AddStage("SelectionAndChain", SelectionCost,
           [](const Request& r) { return AsServed(r.adapted, true, Widest()); });
}

// The recording against its own voiceprint, as `earmark load` has it.
void AddFile(const std::filesystem::path& file) {
  const std::string bytes = ReadFile(file).value();
  Add("File/Decode/" + file.filename().string(), [=](benchmark::State& state) {
    Time(state, {},
         [&] { return Decode({.bytes = bytes}, {}, Widest().sample_rate_hz()).value(); });
  });
  for (const auto& [name, method] :
       {std::pair("File/VerifyPlain/", Method::kNone), std::pair("File/Verify/", kDefaultMethod)}) {
    Add(name + file.filename().string(), [=](benchmark::State& state) {
      const EncodedAudio audio{.bytes = bytes};
      const v1::Voiceprint own = Shipped().Extract(audio).value();
      Time(state, {}, [&] { return Shipped().Verify(own, audio, {.method = method}).value(); });
    });
  }
}

// The C library's search for a byte that is not there reads as fast as the processor can.
void AddRead(const std::string& name, Index bytes) {
  Add(name, [=](benchmark::State& state) {
    const std::string block(bytes, 'a');
    Time(state, {.bytes = bytes}, [&] { return std::memchr(block.data(), 'b', bytes); });
  });
}

// On matrices that stay in the first caches.
void AddProduct(const std::string& name) {
  Add(name, [=](benchmark::State& state) {
    const Matrix left = Matrix::Random(384, 128);
    const Matrix right = Matrix::Random(left.cols(), 128);
    Matrix out(left.rows(), right.cols());
    Time(state, {.flops = 2 * left.size() * right.cols()}, [&] {
      Multiply(left, right, out);
      return out.data();
    });
  });
}

void AddLimits() {
  AddProduct("Limit/Arithmetic");
  AddRead("Limit/Cache", 4'000'000);
  AddRead("Limit/Memory", 4'000'000 * Widest().extractor.dimension());
}

}  // namespace
}  // namespace earmark

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  earmark::AddLimits();
  earmark::AddStages();
  for (int i = 1; i < argc; ++i) earmark::AddFile(argv[i]);
  benchmark::RunSpecifiedBenchmarks();
}
