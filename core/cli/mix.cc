#include "core/cli/mix.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/audio/wav.h"
#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/data/trial_set.h"
#include "core/evaluation/mixer.h"

namespace earmark {
namespace {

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

absl::Status MixDataSet(const Mixer& mixer, const NoiseChoice& choice,
                        const MixArguments& arguments) {
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(arguments.speech));
  std::set<std::string> clean;
  if (arguments.tests_only) {
    ASSIGN_OR_RETURN(clean, EnrolmentsOf(arguments.speech));
  }
  // An id may hold anything, so files are named by number.
  const auto file_of = [](std::size_t i) { return std::format("wav/{:06}.wav", i); };
  if (std::filesystem::exists(arguments.output / "wav.scp") &&
      !std::filesystem::exists(arguments.output / file_of(0))) {
    return Error(kInvalidOption, "--output holds another data set, which would be overwritten");
  }
  for (const Utterance& utterance : utterances) {
    if ((utterance.id + utterance.speaker).find_first_of(" \t") == std::string::npos) continue;
    return Error(kInvalidOption, "{:?} has a space, which an id in wav.scp cannot; rename it",
                 utterance.id);
  }
  Progress progress("Mixing", utterances.size());
  for (const absl::Status& status :
       ParallelMap(utterances.size(), [&](std::size_t i) -> absl::Status {
         progress.Step();
         const Utterance& utterance = utterances[i];
         ASSIGN_OR_RETURN(const Audio audio, LoadAudio(utterance));
         return WriteWav(
             arguments.output / file_of(i),
             clean.contains(utterance.id) ? audio : mixer.Mix(audio, utterance.id, choice));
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
  RETURN_IF_ERROR(CheckSnrs(arguments.snr_db));
  if (std::error_code absent;
      std::filesystem::equivalent(arguments.speech, arguments.output, absent)) {
    return Error(kInvalidOption, "--output is the speech itself, which would be overwritten");
  }
  for (const std::filesystem::path& path : arguments.noises) {
    if (std::error_code absent; std::filesystem::equivalent(path, arguments.output, absent)) {
      return Error(kInvalidOption, "--output is one of the noises, which would be overwritten");
    }
  }
  ASSIGN_OR_RETURN(std::vector<Audio> noises, LoadNoises(arguments.noises));
  const Mixer mixer(std::move(noises), arguments.seed);
  const auto [lowest_db, highest_db] = std::ranges::minmax(arguments.snr_db);
  const NoiseChoice choice{.lowest_snr_db = lowest_db, .highest_snr_db = highest_db};
  if (std::filesystem::is_directory(arguments.speech)) return MixDataSet(mixer, choice, arguments);
  ASSIGN_OR_RETURN(const Audio speech, DecodeFile(arguments.speech));
  return WriteWav(arguments.output, mixer.Mix(speech, "", choice));
}

}  // namespace earmark
