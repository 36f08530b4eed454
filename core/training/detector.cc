#include "core/training/detector.h"

#include <algorithm>
#include <array>

#include "core/audio/mix.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/features/speech_detector.h"
#include "core/math/kernels.h"
#include "core/math/moments.h"
#include "core/math/network_estimator.h"
#include "core/training/augment.h"
#include "core/training/synthetic.h"

namespace earmark {
namespace {

constexpr double kExampleSeconds = 4;
// Neighbouring patches overlap, so only some are kept.
constexpr int kEvery = 3;

struct Example {
  Matrix patches;
  Matrix labels;
};

// A stretch of a recorded noise, altered so that a few recordings stand for many.
Audio AlteredNoise(const Sounds& sounds, Random& random) {
  const double speed = random.Uniform(0.6, 1.5);
  const Audio& recording = random.Pick(random.Pick(sounds.noises).recordings);
  const Audio excerpt = RandomExcerpt(recording, kExampleSeconds * speed, random);
  return Vary(ChangeSpeed(excerpt, speed), random);
}

Audio OtherSound(const Sounds& sounds, int sample_rate_hz, Random& random) {
  Audio sound = random.Chance(0.4) ? SyntheticSound(kExampleSeconds, sample_rate_hz, random)
                                   : AlteredNoise(sounds, random);
  if (random.Chance(0.3)) sound = sounds.ThroughChannel(sound, random);
  if (random.Chance(0.5)) {
    const Audio second = AlteredNoise(sounds, random);
    sound = MixNoise(sound, second, random.Uniform(0, 40), random);
  }
  return sound;
}

// A patch is speech if most of its frames had a loud voice, and is not if none had. Those between
// are left out. `loud` has a 1 or a 0 for each frame.
Example Label(const MelAnalyzer& mel, const Audio& sound, const Vector& loud) {
  const Patches patches(mel.AnalyzeFinely(sound.samples));
  std::vector<int> clear;
  Matrix labels(patches.size(), 1);
  for (int i = 0; i < patches.size(); i += kEvery) {
    const float share = loud.segment(i * Patches::kHopFrames, Patches::kFrames).mean();
    labels(i, 0) = share > 0.5F ? 1 : 0;
    if (share > 0.5F || share == 0) clear.push_back(i);
  }
  return {.patches = patches.Rows(clear), .labels = SelectRows(labels, clear)};
}

Example OtherExample(const MelAnalyzer& mel, const Sounds& sounds, Random& random) {
  const Audio sound = OtherSound(sounds, mel.sample_rate_hz(), random);
  return Label(mel, sound, Vector::Zero(std::lround(sound.seconds() * kFramesPerSecond)));
}

Example SpeechExample(const MelAnalyzer& mel, const Corpus& corpus, const Sounds& sounds,
                      Random& random) {
  const double speed = random.Uniform(0.8, 1.25);
  Audio speech =
      ChangeSpeed(RandomExcerpt(random.Pick(corpus.cuts).Play(), kExampleSeconds, random), speed);
  const Vector levels = RowSums(mel.Analyze(speech.samples));
  const float threshold = std::max(1e-3F * Quantile(levels, 0.95), 5 * Quantile(levels, 0.1));
  const Vector loud = (levels.array() > threshold).cast<float>();

  if (random.Chance(0.5)) speech = sounds.ThroughChannel(speech, random);
  if (random.Chance(0.75)) {
    const Audio noise = random.Chance(0.25) ? OtherSound(sounds, speech.sample_rate_hz, random)
                                            : AlteredNoise(sounds, random);
    speech = MixNoise(speech, noise, random.Uniform(-6, 10), random);
  }
  return Label(mel, speech, loud);
}

}  // namespace

Network TrainDetector(const MelAnalyzer& mel, const Corpus& corpus, const Sounds& sounds,
                      int examples, Random random) {
  std::vector<Matrix> patches(examples);
  std::vector<Matrix> labels(examples);
  {
    Progress progress("Making the speech detector's examples", examples);
    ParallelFor(examples, [&](std::size_t i) {
      Random own = random.Fork(i);
      Example example =
          i % 2 == 0 ? SpeechExample(mel, corpus, sounds, own) : OtherExample(mel, sounds, own);
      patches[i] = std::move(example.patches);
      labels[i] = std::move(example.labels);
      progress.Step();
    });
  }
  const Progress progress("Fitting the speech detector", 1);
  return TrainNetwork(Stack(patches), Flat(Stack(labels)), {.hidden = {80, 32}}, random);
}

}  // namespace earmark
