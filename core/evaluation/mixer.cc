#include "core/evaluation/mixer.h"

#include "core/audio/decode.h"
#include "core/audio/mix.h"
#include "core/audio/resample.h"
#include "core/base/checks.h"

namespace earmark {

absl::Status CheckSnrs(std::span<const double> snrs_db) {
  for (const double snr_db : snrs_db) {
    RETURN_IF_ERROR(CheckRange(kInvalidOption, "--snr", snr_db, -40, 100));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Audio>> LoadNoises(std::span<const std::filesystem::path> files) {
  std::vector<Audio> noises;
  for (const std::filesystem::path& file : files) {
    ASSIGN_OR_RETURN(noises.emplace_back(), DecodeFile(file));
    if (!(SpeechPower(noises.back()) > 0)) {
      return Error(kInvalidOption, "{} has no sound", file.string());
    }
  }
  return noises;
}

Audio Mixer::Mix(const Audio& speech, std::string_view id, const NoiseChoice& choice) const {
  Random random = random_.Fork(id);
  const std::size_t noise = choice.noise.value_or(random.Below(noises_.size()));
  const double snr_db = random.Uniform(choice.lowest_snr_db, choice.highest_snr_db);
  return MixNoise(speech, NoiseAt(noise, speech.sample_rate_hz), snr_db, random);
}

const Audio& Mixer::NoiseAt(std::size_t noise, int sample_rate_hz) const {
  const std::scoped_lock lock(mutex_);
  const auto [found, is_new] = resampled_.try_emplace({noise, sample_rate_hz});
  if (is_new) found->second = Resample(noises_[noise], sample_rate_hz);
  return found->second;
}

}  // namespace earmark
