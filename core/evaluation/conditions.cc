#include "core/evaluation/conditions.h"

#include <algorithm>
#include <ranges>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/engine/trial_list.h"
#include "core/evaluation/telephone.h"

namespace earmark {
namespace {

std::size_t EnrolmentSide(std::size_t recording) { return 2 * recording; }
std::size_t TestSide(std::size_t recording) { return (2 * recording) + 1; }

Audio FirstSeconds(Audio audio, double seconds) {
  if (seconds < audio.seconds()) {
    audio.samples.resize(static_cast<std::size_t>(seconds * audio.sample_rate_hz));
  }
  return audio;
}

bool DifferInModel(const absl::StatusOr<v1::Voiceprint>& a,
                   const absl::StatusOr<v1::Voiceprint>& b) {
  return a.ok() && b.ok() &&
         a->recordings(0).vectors(0).model() != b->recordings(0).vectors(0).model();
}

}  // namespace

class ConditionedTrials::Extraction {
 public:
  const Engine& engine;
  const Mixer& mixer;
  std::span<const Condition> conditions;
  const Treatment& treatment;
  const std::string& model;
  // Or else only the one that the recording would use in a trial against itself.
  bool every_model = false;

  // Fills in the `wanted` ones of `sides`, decoding each recording once.
  void Run(std::span<const Utterance> utterances, const std::vector<bool>& wanted,
           std::span<Voiceprints> sides) const {
    Progress progress("Extracting", std::ranges::count(wanted, true));
    ParallelFor(utterances.size(), [&](std::size_t i) {
      if (!wanted[EnrolmentSide(i)] && !wanted[TestSide(i)]) return;
      const absl::StatusOr<Audio> audio = LoadAudio(utterances[i]);
      for (const std::size_t side : {EnrolmentSide(i), TestSide(i)}) {
        if (!wanted[side]) continue;
        sides[side] = audio.ok() ? InEachCondition(*audio, utterances[i].id, side == TestSide(i))
                                 : WithoutAudio(utterances[i], audio.status());
        progress.Step();
      }
    });
  }

 private:
  // A vector can be judged only as it is.
  [[nodiscard]] Voiceprints WithoutAudio(const Utterance& utterance,
                                         const absl::Status& why) const {
    Voiceprints voiceprints(conditions.size(), why);
    if (utterance.vector.empty() || treatment.g711 || treatment.test_seconds) return voiceprints;
    for (auto [voiceprint, condition] : std::views::zip(voiceprints, conditions)) {
      if (condition.added) continue;
      voiceprint =
          InContext(utterance.id, engine.Extract(BareVector{.values = utterance.vector}, model));
    }
    return voiceprints;
  }

  Voiceprints InEachCondition(Audio audio, std::string_view id, bool is_test) const {
    if (is_test && treatment.test_seconds) {
      audio = FirstSeconds(std::move(audio), *treatment.test_seconds);
    }
    Voiceprints voiceprints(conditions.size(), InContext(id, Extract(audio)));
    if (!is_test && !treatment.noisy_enrolment) return voiceprints;
    for (auto [voiceprint, condition] : std::views::zip(voiceprints, conditions)) {
      if (!condition.added) continue;
      voiceprint = InContext(id, Extract(mixer.Mix(audio, id, *condition.added)));
    }
    return voiceprints;
  }

  absl::StatusOr<v1::Voiceprint> Extract(const Audio& audio) const {
    const Audio heard = treatment.g711 ? ThroughG711(audio) : audio;
    if (every_model) return engine.Extract(heard);
    ASSIGN_OR_RETURN(const Side side, engine.Open(heard));
    ASSIGN_OR_RETURN(const Model* own, engine.ChooseModel(side, {.model = model}));
    return side.ToVoiceprint({own, 1});
  }
};

ConditionedTrials::ConditionedTrials(const Engine& engine, const TrialSet& set, const Mixer& mixer,
                                     std::span<const Condition> conditions,
                                     const Treatment& treatment, const std::string& model)
    : engine_(&engine), sides_(2 * set.utterances.size()) {
  std::vector<bool> used(sides_.size());
  for (const TrialPair& trial : set.pairs) {
    const auto [enrolment, test] =
        pairs_.emplace_back(EnrolmentSide(trial.enrolment), TestSide(trial.probe));
    used[enrolment] = used[test] = true;
  }
  Extraction extraction{engine, mixer, conditions, treatment, model};
  extraction.Run(set.utterances, used, sides_);

  // Few trials have sides of two bandwidths, and only those need the vectors of a second model.
  std::vector<bool> mismatched(sides_.size());
  for (const auto [enrolment, test] : pairs_) {
    if (std::ranges::contains(
            std::views::zip_transform(DifferInModel, sides_[enrolment], sides_[test]), true)) {
      mismatched[enrolment] = mismatched[test] = true;
    }
  }
  if (!std::ranges::contains(mismatched, true)) return;
  extraction.every_model = true;
  extraction.Run(set.utterances, mismatched, sides_);
}

absl::StatusOr<std::vector<Verdict>> ConditionedTrials::Judge(std::size_t condition,
                                                              const TrialOptions& options) const {
  const auto open = [&](std::size_t side) -> absl::StatusOr<Side> {
    const absl::StatusOr<v1::Voiceprint>& voiceprint = sides_[side][condition];
    RETURN_IF_ERROR(voiceprint.status());
    return engine_->Open(*voiceprint);
  };
  return VerifyAll(*engine_, open, pairs_, options);
}

}  // namespace earmark
