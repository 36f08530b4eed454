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
constexpr Index kHop = 14;

struct Example {
  Matrix patches;
  Matrix labels;
};

// A stretch of a recorded noise, altered so that a few recordings stand for many.
Audio AlteredNoise(const Sounds& sounds, Random& random) {
  const double speed = random.Uniform(0.6, 1.5);
  const Audio& recording = random.Pick(random.Pick(sounds.noises).recordings);
  return Colour(ChangeSpeed(RandomExcerpt(recording, kExampleSeconds * speed, random), speed), 6,
                random);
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

// A patch is speech if most of its clean frames were loud, and is not if none was. Those between
// are left out.
Example SpeechExample(const MelAnalyzer& mel, const Corpus& corpus, const Sounds& sounds,
                      Random& random) {
  const double speed = random.Uniform(0.8, 1.25);
  Audio speech =
      ChangeSpeed(RandomExcerpt(random.Pick(corpus.cuts).Play(), kExampleSeconds, random), speed);
  const Matrix clean = mel.Analyze(speech.samples);
  Vector loud = Vector::Zero(clean.rows());
  loud(LoudFrames(clean)).setOnes();

  if (random.Chance(0.5)) speech = sounds.ThroughChannel(speech, random);
  if (random.Chance(0.75)) {
    const Audio noise = random.Chance(0.15) ? OtherSound(sounds, speech.sample_rate_hz, random)
                                            : AlteredNoise(sounds, random);
    speech = MixNoise(speech, noise, random.Uniform(-3, 15), random);
  }
  const Matrix patches = Patches(mel.Analyze(speech.samples), kHop);
  std::vector<int> clear;
  Matrix labels(patches.rows(), 1);
  for (int i = 0; i < patches.rows(); ++i) {
    const float share = loud.segment(i * kHop, kPatchFrames).mean();
    labels(i, 0) = share > 0.5F ? 1 : 0;
    if (share > 0.5F || share == 0) clear.push_back(i);
  }
  return {.patches = SelectRows(patches, clear), .labels = SelectRows(labels, clear)};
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
      Example example;
      if (i % 2 == 0) {
        example = SpeechExample(mel, corpus, sounds, own);
      } else {
        example.patches =
            Patches(mel.Analyze(OtherSound(sounds, mel.sample_rate_hz(), own).samples), kHop);
        example.labels = Matrix::Zero(example.patches.rows(), 1);
      }
      patches[i] = std::move(example.patches);
      labels[i] = std::move(example.labels);
      progress.Step();
    });
  }
  const Progress progress("Fitting the speech detector", 1);
  return TrainNetwork(Stack(patches), Flat(Stack(labels)), {.hidden = {128, 32}}, random);
}

}  // namespace earmark
