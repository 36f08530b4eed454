#include "core/identification/recording.h"

#include <ranges>
#include <utility>

#include "core/audio/resample.h"
#include "core/engine/reasons.h"
#include "core/features/cepstra.h"
#include "core/features/digital_silence.h"
#include "core/features/levels.h"
#include "core/features/mel.h"

namespace earmark {
namespace {

constexpr CepstrumOptions kCepstra{
    .bands = 40, .cepstra = 16, .energy = false, .deltas = 0, .delta_deltas = 0};
constexpr double kShortestSeconds = 1;
// Clear of what upsampled telephone audio leaks.
constexpr float kWideBandwidthHz = 4'800;
// Hiss, hum and tones read less than this.
constexpr float kLowestSnrDb = -7;

Spectra Measure(const Audio& sound, const MelAnalyzer& mel) {
  Matrix power = ScaleToUnitVoice(mel.Analyze(Resample(sound, mel.sample_rate_hz()).samples));
  Matrix noise = SelectRows(power, QuietFrames(power));
  return {.power = std::move(power), .noise = std::move(noise)};
}

}  // namespace

absl::StatusOr<Recording> Recording::Analyze(const Audio& audio) {
  static const MelAnalyzer kNarrowMel(8'000, kCepstra.bands);
  static const MelAnalyzer kWideMel(16'000, kCepstra.bands);

  RETURN_IF_ERROR(CheckFinite(audio));
  const Audio sound = WithoutDigitalSilence(audio);
  if (sound.samples.empty()) return Error(kNoSpeech, "the recording is silent");
  if (sound.seconds() < kShortestSeconds) {
    return Error(kTooLittleSpeech, "the recording has {:.2f} s of sound, and needs at least {} s",
                 sound.seconds(), kShortestSeconds);
  }

  Recording recording;
  recording.seconds_ = sound.seconds();
  recording.narrow_ = Measure(sound, kNarrowMel);
  if (EstimateSnrDb(recording.narrow_.power, kNarrowMel.deemphasis()) < kLowestSnrDb) {
    return Error(kNoSpeech, "the recording is a steady sound, from which no voice stands out");
  }
  if (sound.sample_rate_hz >= kWideMel.sample_rate_hz()) {
    Spectra wide = Measure(sound, kWideMel);
    if (kWideMel.BandwidthHz(wide.power) >= kWideBandwidthHz) recording.wide_ = std::move(wide);
  }
  return recording;
}

Matrix Cepstra(const Matrix& power) {
  static const CepstrumMaker kMaker(kCepstra);
  return kMaker.Features(
      power, FrameList(std::from_range, std::views::iota(0, static_cast<int>(power.rows()))));
}

}  // namespace earmark
