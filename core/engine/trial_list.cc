#include "core/engine/trial_list.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/engine/embedding.h"
#include "core/engine/shelf.h"
#include "core/engine/voiceprints.h"

namespace earmark {
namespace {

// What is kept of a recording once its audio is gone.
struct Recording {
  absl::Status failure;
  Coverage covered;
  // The models that its trials need, and its embeddings under those so far.
  std::vector<const Model*> wanted;
  std::vector<Embedding> embeddings;
  bool pending = false;

  [[nodiscard]] bool Covers(const Model& model) const {
    return std::ranges::contains(covered, &model);
  }

  [[nodiscard]] const Embedding* Under(const Model* model) const {
    const auto found = std::ranges::find(embeddings, model, &Embedding::model);
    return found == embeddings.end() ? nullptr : &*found;
  }
};

class TrialList {
 public:
  TrialList(const Engine& engine, const SideSource& source, const TrialOptions& options)
      : engine_(engine), source_(source), options_(options) {}

  absl::StatusOr<std::vector<Verdict>> Run(std::span<const TrialPair> trials) {
    for (const TrialPair& trial : trials) {
      recordings_.resize(std::max({recordings_.size(), trial.enrolment + 1, trial.probe + 1}));
      recordings_[trial.enrolment].pending = recordings_[trial.probe].pending = true;
    }
    // Most trials use both sides' widest model. The rest are known only once all have been opened.
    RETURN_IF_ERROR(EmbedPending());
    for (const TrialPair& trial : trials) Request(trial);
    RETURN_IF_ERROR(EmbedPending());
    return trials | std::views::transform([&](const TrialPair& trial) { return Judge(trial); }) |
           std::ranges::to<std::vector>();
  }

 private:
  absl::Status EmbedPending() {
    Progress progress("Extracting", std::ranges::count_if(recordings_, &Recording::pending));
    absl::Status first_failure;
    for (const absl::Status& status : ParallelMap(recordings_.size(), [&](std::size_t number) {
           if (!std::exchange(recordings_[number].pending, false)) return absl::OkStatus();
           progress.Step();
           return EmbedOne(number);
         })) {
      first_failure.Update(status);
    }
    return first_failure;
  }

  absl::Status EmbedOne(std::size_t number) {
    Recording& recording = recordings_[number];
    const absl::StatusOr<Side> side = source_(number);
    recording.failure = side.status();
    if (!side.ok()) return absl::OkStatus();
    if (recording.covered.empty()) {
      recording.covered = CoverageOf(*side, engine_.models());
      if (const auto own = ModelFor({number, number}); own.ok()) recording.wanted.push_back(*own);
    }
    for (const Model* model : recording.wanted | std::views::drop(recording.embeddings.size())) {
      ASSIGN_OR_RETURN(Embedding embedding, Embed(*side, *model, options_));
      recording.embeddings.push_back(std::move(embedding));
    }
    return absl::OkStatus();
  }

  void Request(const TrialPair& trial) {
    const absl::StatusOr<const Model*> model = ModelFor(trial);
    if (!model.ok()) return;
    for (Recording* recording : {&recordings_[trial.enrolment], &recordings_[trial.probe]}) {
      if (std::ranges::contains(recording->wanted, *model)) continue;
      recording->wanted.push_back(*model);
      recording->pending = true;
    }
  }

  [[nodiscard]] absl::StatusOr<const Model*> ModelFor(const TrialPair& trial) const {
    const Recording& enrolment = recordings_[trial.enrolment];
    const Recording& probe = recordings_[trial.probe];
    RETURN_IF_ERROR(probe.failure);
    RETURN_IF_ERROR(enrolment.failure);
    return engine_.ChooseModel(
        [&](const Model& model) { return enrolment.Covers(model) && probe.Covers(model); },
        options_);
  }

  [[nodiscard]] Verdict Judge(const TrialPair& trial) const {
    const absl::StatusOr<const Model*> model = ModelFor(trial);
    if (!model.ok()) return {.reason = model.status()};
    return Decide(*recordings_[trial.enrolment].Under(*model),
                  *recordings_[trial.probe].Under(*model), options_);
  }

  const Engine& engine_;
  const SideSource& source_;
  const TrialOptions& options_;
  std::vector<Recording> recordings_;
};

}  // namespace

absl::StatusOr<Side> Open(const Engine& engine, const Utterance& utterance,
                          std::string_view default_model) {
  if (!utterance.vector.empty())
    return InContext(utterance.id,
                     engine.Open(BareVector{.values = utterance.vector}, default_model));
  ASSIGN_OR_RETURN(const Audio audio, InContext(utterance.id, LoadAudio(utterance)));
  return InContext(utterance.id, engine.Open(audio));
}

absl::StatusOr<std::vector<Verdict>> VerifyAll(const Engine& engine, const SideSource& source,
                                               std::span<const TrialPair> trials,
                                               const TrialOptions& options) {
  RETURN_IF_ERROR(options.Validate());
  if (!options.model.empty()) RETURN_IF_ERROR(FindModel(engine.models(), options.model).status());
  for (const auto& added : options.added_noise_models) RETURN_IF_ERROR(engine.CheckFits(*added));
  return TrialList(engine, source, options).Run(trials);
}

}  // namespace earmark
