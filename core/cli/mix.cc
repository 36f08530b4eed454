#include "core/cli/mix.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>
#include <set>

#include "core/audio/mix.h"
#include "core/audio/resample.h"
#include "core/audio/wav.h"
#include "core/base/checks.h"
#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/data/trial_set.h"

namespace earmark {
namespace {

// Adds the noises to speech of any rate. Thread-safe.
class Mixer {
 public:
  Mixer(std::vector<Audio> noises, const MixArguments& arguments)
      : noises_(std::move(noises)),
        snr_db_(std::ranges::minmax(arguments.snr_db)),
        random_(arguments.seed) {}

  // The draws depend on the seed and the id alone.
  Audio Mix(const Audio& speech, std::string_view id) {
    Random random = random_.Fork(id);
    const Audio& noise = NoiseAt(random.Below(noises_.size()), speech.sample_rate_hz);
    const double snr_db = random.Uniform(snr_db_.min, snr_db_.max);
    return MixNoise(speech, noise, snr_db, random);
  }

 private:
  const Audio& NoiseAt(std::size_t noise, int sample_rate_hz) {
    const std::scoped_lock lock(mutex_);
    const auto [found, is_new] = resampled_.try_emplace({noise, sample_rate_hz});
    if (is_new) found->second = Resample(noises_[noise], sample_rate_hz);
    return found->second;
  }

  const std::vector<Audio> noises_;
  const std::ranges::minmax_result<double> snr_db_;
  const Random random_;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, int>, Audio> resampled_;
};

absl::Status WriteWav(const std::filesystem::path& path, const Audio& audio) {
  ASSIGN_OR_RETURN(const std::string wav, EncodeWav(audio));
  return WriteFile(path, wav);
}

absl::StatusOr<std::set<std::string>> EnrolmentsOf(const std::filesystem::path& directory) {
  ASSIGN_OR_RETURN(const TrialSet set, ReadTrialSet(directory));
  std::set<std::string> ids(std::from_range, set.trials | std::views::transform(&Trial::enrolment));
  for (const Trial& trial : set.trials) {
    if (ids.contains(trial.test)) {
      return Error(kInvalidOption, "--tests-only cannot be met: {} is both an enrolment and a test",
                   trial.test);
    }
  }
  return ids;
}

absl::Status MixDataSet(Mixer& mixer, const MixArguments& arguments) {
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(arguments.speech));
  std::set<std::string> clean;
  if (arguments.tests_only) {
    ASSIGN_OR_RETURN(clean, EnrolmentsOf(arguments.speech));
  }
  // An id may hold anything, so files are named by number.
  const auto file_of = [](std::size_t i) { return std::format("wav/{:06}.wav", i); };
  Progress progress("Mixing", utterances.size());
  for (const absl::Status& status :
       ParallelMap(utterances.size(), [&](std::size_t i) -> absl::Status {
         progress.Step();
         const Utterance& utterance = utterances[i];
         ASSIGN_OR_RETURN(const Audio audio, LoadAudio(utterance));
         return WriteWav(arguments.output / file_of(i),
                         clean.contains(utterance.id) ? audio : mixer.Mix(audio, utterance.id));
       })) {
    RETURN_IF_ERROR(status);
  }

  std::string files;
  std::string speakers;
  for (const auto& [i, utterance] : std::views::enumerate(utterances)) {
    files += std::format("{} {}\n", utterance.id, file_of(i));
    speakers += std::format("{} {}\n", utterance.id, utterance.speaker);
  }
  for (const char* list : {"trials", "spk2gender"}) {
    if (!std::filesystem::exists(arguments.speech / list)) continue;
    ASSIGN_OR_RETURN(const std::string contents, ReadFile(arguments.speech / list));
    RETURN_IF_ERROR(WriteFile(arguments.output / list, contents));
  }
  RETURN_IF_ERROR(WriteFile(arguments.output / "utt2spk", speakers));
  return WriteFile(arguments.output / "wav.scp", files);
}

}  // namespace

absl::Status RunMix(const MixArguments& arguments) {
  for (const double snr_db : arguments.snr_db) {
    RETURN_IF_ERROR(CheckRange(kInvalidOption, "--snr", snr_db, -40, 100));
  }
  if (std::error_code absent;
      std::filesystem::equivalent(arguments.speech, arguments.output, absent)) {
    return Error(kInvalidOption, "--output is the speech itself, which would be overwritten");
  }
  std::vector<Audio> noises;
  for (const std::filesystem::path& path : arguments.noises) {
    if (std::error_code absent; std::filesystem::equivalent(path, arguments.output, absent)) {
      return Error(kInvalidOption, "--output is one of the noises, which would be overwritten");
    }
    ASSIGN_OR_RETURN(noises.emplace_back(), DecodeFile(path));
    if (!(SpeechPower(noises.back()) > 0))
      return Error(kInvalidOption, "{} has no sound", path.string());
  }
  Mixer mixer(std::move(noises), arguments);
  if (std::filesystem::is_directory(arguments.speech)) return MixDataSet(mixer, arguments);
  ASSIGN_OR_RETURN(const Audio speech, DecodeFile(arguments.speech));
  return WriteWav(arguments.output, mixer.Mix(speech, ""));
}

}  // namespace earmark
