#include "core/evaluation/evaluation.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "core/base/checks.h"
#include "core/base/files.h"
#include "core/engine/trial_list.h"
#include "core/evaluation/labels.h"
#include "core/model/noise_file.h"

namespace earmark {
namespace {

// A file's stem, or its whole path where another has that stem too.
std::string NameAmong(const std::filesystem::path& file,
                      std::span<const std::filesystem::path> files) {
  const bool unique = std::ranges::count(files, file.stem(), &std::filesystem::path::stem) == 1;
  return Printable((unique ? file.stem() : file).string());
}

absl::StatusOr<std::shared_ptr<const NoiseModel>> LearnedFor(const EvaluationPlan& plan,
                                                             std::size_t noise) {
  if (plan.learned.empty()) return nullptr;
  return LoadNoiseModel(plan.learned[noise]);
}

absl::StatusOr<std::vector<Condition>> ConditionsOf(const EvaluationPlan& plan) {
  std::vector<Condition> conditions(1);
  if (plan.mixed) {
    const auto [lowest, highest] = std::ranges::minmax(plan.snrs_db);
    conditions.push_back({.added = NoiseChoice{std::nullopt, lowest, highest}});
    return conditions;
  }
  for (const auto& [i, file] : std::views::enumerate(plan.noises)) {
    ASSIGN_OR_RETURN(const auto learned, LearnedFor(plan, i));
    for (const double snr_db : std::set(std::from_range, plan.snrs_db)) {
      conditions.emplace_back(NoiseChoice{i, snr_db, snr_db}, NameAmong(file, plan.noises),
                              learned);
    }
  }
  return conditions;
}

Result Heading(const Condition& condition) {
  if (!condition.added) return {.condition = "clean"};
  if (!condition.added->noise) return {.condition = "mixed"};
  const double snr_db = condition.added->lowest_snr_db;
  return {.condition = std::format("{}, {:g} dB", condition.noise_name, snr_db),
          .noise = condition.noise_name,
          .snr_db = snr_db};
}

TrialOptions OptionsFor(TrialOptions options, const Condition& condition, Method method) {
  options.method = method;
  if (condition.learned != nullptr) {
    options.noise_model = condition.learned->name;
    options.added_noise_models = {condition.learned};
  }
  return options;
}

// Turns verdicts into the results of an Evaluation.
class Tally {
 public:
  Tally(const EvaluationPlan& plan, std::vector<Label> labels, const TrialOptions& options)
      : labels_(std::move(labels)),
        evaluation_{.plan = plan,
                    .options = options,
                    .trials = labels_.size(),
                    .targets = static_cast<std::size_t>(
                        std::ranges::count_if(labels_, &Label::is_target))} {}

  void Add(const Condition& condition, Method method, std::span<const Verdict> verdicts) {
    Result result = Heading(condition);
    result.method = method;
    std::vector<ScoredTrial> outcomes;
    for (const auto& [label, verdict] : std::views::zip(labels_, verdicts)) {
      if (verdict.decision != Decision::kInconclusive) {
        outcomes.emplace_back(label, verdict.score, verdict.decision == Decision::kAccept);
        continue;
      }
      outcomes.emplace_back(label);
      ++result.unscored;
      evaluation_.unscored_reasons.try_emplace(ReasonOf(verdict.reason), MessageOf(verdict.reason));
    }
    const Ranking ranking(outcomes);
    Bootstrap bootstrap(ranking, Random(evaluation_.plan.seed));
    result.estimates = bootstrap.Estimates();
    result.det_curve = ranking.DetCurve();
    if (condition.added) {
      noisy_[method].bootstraps.push_back(std::move(bootstrap));
      noisy_[method].unscored += result.unscored;
    }
    evaluation_.speakers = ranking.speakers();
    evaluation_.results.push_back(std::move(result));
  }

  Evaluation Finish() && {
    for (const Method method : evaluation_.plan.methods) {
      const auto& [bootstraps, unscored] = noisy_[method];
      if (bootstraps.size() < 2) continue;
      evaluation_.results.push_back({.condition = "mean in noise",
                                     .method = method,
                                     .estimates = Bootstrap::Mean(bootstraps).Estimates(),
                                     .unscored = unscored});
    }
    return std::move(evaluation_);
  }

 private:
  struct InNoise {
    std::vector<Bootstrap> bootstraps;
    std::size_t unscored = 0;
  };

  std::vector<Label> labels_;
  Evaluation evaluation_;
  std::map<Method, InNoise> noisy_;
};

}  // namespace

absl::Status EvaluationPlan::Validate() const {
  if (methods.empty() || std::set(std::from_range, methods).size() < methods.size()) {
    return Error(kInvalidOption, "--compensation must name one method or more, each once");
  }
  if (noises.empty() != snrs_db.empty()) {
    return Error(kInvalidOption, "--noise and --snr each need the other");
  }
  if (noises.empty() && (mixed || treatment.noisy_enrolment)) {
    return Error(kInvalidOption, "--mixed and --both-sides need --noise");
  }
  if (mixed && (snrs_db.size() > 2 || !learned.empty())) {
    return Error(kInvalidOption, "--mixed takes --snr LOW,HIGH, and no --learned");
  }
  if (!learned.empty() && learned.size() != noises.size()) {
    return Error(kInvalidOption,
                 "--learned names {} files, and must name one for each of {} noises",
                 learned.size(), noises.size());
  }
  RETURN_IF_ERROR(CheckSnrs(snrs_db));
  return CheckRange(kInvalidOption, "--test-seconds", treatment.test_seconds.value_or(1), 0.1, 600);
}

absl::StatusOr<Evaluation> Evaluate(const Engine& engine, const EvaluationPlan& plan,
                                    const TrialOptions& options) {
  RETURN_IF_ERROR(plan.Validate());
  // An empty list of trials shows a mistake in the options before the long work.
  RETURN_IF_ERROR(VerifyAll(engine, {}, {}, options).status());
  ASSIGN_OR_RETURN(const TrialSet set, ReadTrialSet(plan.directory));
  ASSIGN_OR_RETURN(std::vector<Label> labels, LabelTrials(set));
  ASSIGN_OR_RETURN(std::vector<Audio> noises, LoadNoises(plan.noises));
  const Mixer mixer(std::move(noises), plan.seed);

  ASSIGN_OR_RETURN(const std::vector<Condition> conditions, ConditionsOf(plan));
  const ConditionedTrials trials(engine, set, mixer, conditions, plan.treatment, options.model);

  Tally tally(plan, std::move(labels), options);
  for (const auto& [i, condition] : std::views::enumerate(conditions)) {
    for (const Method method : plan.methods) {
      ASSIGN_OR_RETURN(const std::vector<Verdict> verdicts,
                       trials.Judge(i, OptionsFor(options, condition, method)));
      tally.Add(condition, method, verdicts);
    }
  }
  return std::move(tally).Finish();
}

std::string Printable(std::string_view text) {
  const std::string quoted = std::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace earmark
