#include "core/engine/speech.h"

#include <algorithm>
#include <utility>

#include "core/audio/resample.h"
#include "core/engine/reasons.h"
#include "core/features/digital_silence.h"
#include "core/features/speech_detector.h"

namespace earmark {
namespace {

// Two recordings that lack the same part of a model's band look alike to it, so it wants as much
// as it was trained on. The narrowest model, with none to hand the audio on to, makes do with less.
float NeededBandwidthHz(const Model& model, std::span<const Model> models) {
  return (model.sample_rate_hz() == models.back().sample_rate_hz() ? 0.3F : kBandNeeded) *
         static_cast<float>(model.sample_rate_hz());
}

// A dull voice fades toward the top of the band, but after a codec's filter nothing is left there.
bool IsCutOff(const MelAnalyzer& mel, const Matrix& power) {
  constexpr float kNothing = 3e-5F;
  return mel.BandwidthHz(power, kNothing) < 0.4F * static_cast<float>(mel.sample_rate_hz());
}

float ClippedShare(const Audio& audio) {
  const auto samples = Vector::Map(audio.samples.data(), std::ssize(audio.samples));
  constexpr float kFullScale = 0.98F;                        // The most that G.711 can hold.
  if (samples.cwiseAbs().maxCoeff() < kFullScale) return 0;  // Far quicker than counting.
  return (samples.array().abs() >= kFullScale).cast<float>().mean();
}

// The listed frames of `power`. Two rates' frame counts can differ by one.
Matrix SpokenFrames(const Matrix& power, const FrameList& frames) {
  const std::span present(frames.begin(), std::ranges::lower_bound(frames, power.rows()));
  return ScaleToUnitVoice(SelectRows(power, present));
}

}  // namespace

absl::StatusOr<Speech> Speech::Find(const Audio& audio, std::span<const Model> models) {
  RETURN_IF_ERROR(CheckFinite(audio));

  Speech speech;
  speech.sound_ = WithoutDigitalSilence(audio);
  FineSpectra spectra;
  float bandwidth_hz = 0;
  for (const Model& model : models) {
    if (audio.sample_rate_hz < model.sample_rate_hz() && &model != &models.back()) continue;
    speech.widest_ = &model;
    if (speech.sound_.sample_rate_hz != model.sample_rate_hz()) {
      speech.sound_ = Resample(speech.sound_, model.sample_rate_hz());
    }
    spectra = model.extractor.mel().AnalyzeFinely(speech.sound_.samples);
    if (spectra.power.rows() == 0)
      return Error(kNoSpeech, "the recording is silent, so it has no speech");
    bandwidth_hz = model.extractor.mel().BandwidthHz(spectra.power);
    if (bandwidth_hz >= NeededBandwidthHz(model, models) &&
        !IsCutOff(model.extractor.mel(), spectra.power))
      break;
  }
  const Model& model = *speech.widest_;

  DetectedSpeech detected = DetectSpeech(model.detector, spectra);
  if (detected.seconds == 0) return Error(kNoSpeech, "no speech was found in the recording");
  if (detected.seconds < kMinSpeechSeconds) {
    return Error(kTooLittleSpeech,
                 "the recording has {:.2f} s of speech, and at least {} s is needed",
                 detected.seconds, kMinSpeechSeconds);
  }
  if (!detected.convincing) {
    return Error(kNoSpeech, "the sound is not clearly speech: it may be music, or lost in noise");
  }
  if (bandwidth_hz < NeededBandwidthHz(model, models)) {
    return Error(kBandTooNarrow,
                 "the speech reaches only {:.0f} Hz, and model {:?} needs {:.0f} Hz", bandwidth_hz,
                 model.name, NeededBandwidthHz(model, models));
  }

  if (std::ranges::any_of(models, &Extractor::is_kaldis, &Model::extractor))
    speech.original_ = audio;
  speech.frames_ = std::move(detected.frames);
  speech.power_ = SpokenFrames(spectra.power, speech.frames_);
  speech.quality_.set_speech_seconds(detected.seconds);
  speech.quality_.set_snr_db(EstimateSnrDb(speech.power_, model.extractor.mel().deemphasis()));
  speech.quality_.set_clipping(ClippedShare(audio));
  speech.quality_.set_bandwidth_hz(bandwidth_hz);
  speech.sex_ = speech.LikelierSex(models);
  return speech;
}

Matrix Speech::PowerUnder(const Model& model, const Audio& sound) const {
  return SpokenFrames(model.extractor.mel().Analyze(sound.samples), frames_);
}

Sex Speech::LikelierSex(std::span<const Model> models) const {
  const auto one = std::ranges::find_if(
      models, [&](const Model& model) { return model.sex != Sex::kEither && CoversBandOf(model); });
  if (one == models.end()) return Sex::kEither;
  const Model* other = CounterpartOf(*one, models);
  if (other == nullptr) return one->sex;  // Only in training, which knows the sex.
  const Audio sound = Resample(sound_, one->sample_rate_hz());
  const auto fit = [&](const Model& model) {
    return std::get<OwnExtractor>(model.extractor.kind)
        .front_end.LogLikelihood(PowerUnder(model, sound));
  };
  return fit(*one) >= fit(*other) ? one->sex : other->sex;
}

Speech::Extracted Speech::Extract(const Model& model, bool pmc) const {
  const auto extract = [&](const Audio& sound, const Matrix& power) {
    const auto raw_from = [&](const Audio& heard) {
      return model.extractor.Extract({.sound = heard, .power = power}, pmc);
    };
    return Extracted{.raw = model.extractor.is_kaldis()
                                ? raw_from(Resample(original_, model.sample_rate_hz()))
                                : raw_from(sound),
                     .spectrum = LongTermSpectrum(power)};
  };
  if (&model == widest_) return extract(sound_, power_);
  const Audio sound = Resample(sound_, model.sample_rate_hz());
  return extract(sound, PowerUnder(model, sound));
}

}  // namespace earmark
