#include "core/training/background.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>
#include <span>
#include <vector>

#include "core/audio/resample.h"
#include "core/engine/reasons.h"
#include "core/engine/speech.h"
#include "core/features/digital_silence.h"
#include "core/features/speech_detector.h"
#include "core/math/moments.h"

namespace earmark {
namespace {

constexpr int kBands = 40;

using Pieces = std::vector<std::span<const float>>;

// How far each frame rises above the noise, with the recording's quiet moments at 1. Every band
// is held against its own floor, so a voice shows wherever the noise leaves room for it.
Vector Prominence(const Matrix& power) {
  constexpr Index kReach = 3;
  constexpr double kFloor = 0.05;
  Matrix smooth(power.rows(), power.cols());
  for (Index frame = 0; frame < power.rows(); ++frame) {
    const Index first = std::max<Index>(0, frame - kReach);
    const Index end = std::min(power.rows(), frame + kReach + 1);
    smooth.row(frame) = power.middleRows(first, end - first).colwise().mean();
  }
  // Keeps bands that hold nothing, as above a telephone's, from counting.
  const float residue = 1e-6F * smooth.mean() + std::numeric_limits<float>::min();
  smooth.array() += residue;
  for (auto band : smooth.colwise()) band /= Quantile(band, kFloor);
  const Vector rise = smooth.rowwise().mean();
  return rise / Quantile(rise, kFloor);
}

// The stretches of `audio` that are away from `speech`, or within it but down at the noise.
Pieces Pauses(const Audio& audio, const Vector& prominence, const FrameList& speech) {
  constexpr float kVoiced = 2;
  // Words begin and fade under the noise, so this many frames on either side go with them.
  constexpr int kMargin = 5;
  constexpr int kShortest = 5;
  const auto frames = static_cast<int>(prominence.size());
  const std::size_t hop = audio.sample_rate_hz / kFramesPerSecond;
  Pieces pauses;
  int start = 0;
  const auto pause_until = [&](int end) {
    if (end - start < kShortest) return;
    pauses.push_back(std::span(audio.samples).subspan(start * hop, (end - start) * hop));
  };
  for (const int frame : speech) {
    if (prominence[frame] < kVoiced) continue;
    pause_until(frame - kMargin);
    start = frame + 1 + kMargin;
  }
  pause_until(frames);
  return pauses;
}

// The detector hears speech in a crowd too, but a murmur stays level. A dozen talkers rise to about
// 6, and one speaker who is as loud as the noise to 7 or more.
bool HasSpeaker(const DetectedSpeech& speech, const Vector& prominence) {
  constexpr float kStandsOut = 7;
  return speech.seconds >= kMinSpeechSeconds &&
         Quantile(prominence(speech.frames), 0.9) >= kStandsOut;
}

// Each piece fades into the next, and the last into the first. They are uncorrelated, so it is
// their powers that must add up to 1.
Audio JoinInALoop(const Pieces& pieces, int sample_rate_hz) {
  const std::size_t overlap = sample_rate_hz / kFramesPerSecond;
  Audio loop{.sample_rate_hz = sample_rate_hz};
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const auto fading = pieces[(i + pieces.size() - 1) % pieces.size()].last(overlap);
    const std::size_t start = loop.samples.size();
    loop.samples.append_range(pieces[i].first(pieces[i].size() - overlap));
    for (std::size_t j = 0; j < overlap; ++j) {
      const float angle =
          std::numbers::pi_v<float> / 2 * static_cast<float>(j) / static_cast<float>(overlap);
      loop.samples[start + j] = std::sin(angle) * pieces[i][j] + std::cos(angle) * fading[j];
    }
  }
  return loop;
}

}  // namespace

absl::StatusOr<Background> FindBackground(const Audio& recording, NoiseSource source,
                                          std::span<const Model> models) {
  RETURN_IF_ERROR(CheckFinite(recording));
  Audio audio = WithoutDigitalSilence(recording);
  // An offset is not heard, but would count toward the noise's power.
  auto samples = Vector::Map(audio.samples.data(), std::ssize(audio.samples));
  if (samples.size() > 0) samples.array() -= samples.mean();
  audio = Resample(audio, models.front().sample_rate_hz());
  const Matrix power = MelAnalyzer(audio.sample_rate_hz, kBands).Analyze(audio.samples);
  if (power.rows() == 0) return Error(kTooLittleData, "the recording is silent");

  // The narrowest model's band is one that every recording covers.
  const Model& listener = models.back();
  DetectedSpeech speech = DetectSpeech(
      listener.detector,
      listener.extractor.mel().AnalyzeFinely(Resample(audio, listener.sample_rate_hz()).samples));
  const Vector prominence = Prominence(power);
  // Two rates' frame counts can differ by one.
  std::erase_if(speech.frames, [&](int frame) { return frame >= prominence.size(); });
  if (source == NoiseSource::kEither) {
    source = HasSpeaker(speech, prominence) ? NoiseSource::kPauses : NoiseSource::kAmbient;
  } else if (speech.seconds < kMinSpeechSeconds) {
    // A voice that the caller hears and the detector does not may be anywhere.
    speech.frames.assign_range(std::views::iota(0, static_cast<int>(prominence.size())));
  }
  const Pieces pieces = source == NoiseSource::kPauses ? Pauses(audio, prominence, speech.frames)
                                                       : Pieces{audio.samples};
  return Background{.noise = JoinInALoop(pieces, audio.sample_rate_hz), .source = source};
}

}  // namespace earmark
