#include "core/evaluation/metrics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace earmark {
namespace {

// The cost of NIST's evaluations: one trial in a hundred is a target, and both errors cost alike.
constexpr double kImpostorsPerTarget = 99;

// Scaled so that rejecting everyone costs 1.
double DetectionCost(const ErrorRates& errors) {
  return errors.false_rejects + (kImpostorsPerTarget * errors.false_accepts);
}

// A trial's part in Cllr. One without a score gives no evidence either way, which costs one bit.
double CostBits(const ScoredTrial& outcome) {
  if (outcome.score == kNoScore) return 1;
  const double wrongness = outcome.label.is_target ? -outcome.score : outcome.score;
  return (std::max(wrongness, 0.0) + std::log1p(std::exp(-std::abs(wrongness)))) /
         std::numbers::ln2;
}

// An impostor trial recurs for each pair of copies of its two speakers.
double WeightOf(const Label& label, std::span<const int> copies) {
  const double weight = copies[label.enrolment_speaker];
  return label.enrolment_speaker == label.test_speaker ? weight
                                                       : weight * copies[label.test_speaker];
}

// Where the line from `before` to `after` has equal errors.
double Crossing(const ErrorRates& before, const ErrorRates& after) {
  const double above = before.false_rejects - before.false_accepts;
  const double below = after.false_accepts - after.false_rejects;
  return std::lerp(before.false_accepts, after.false_accepts, above / (above + below));
}

}  // namespace

// Weighted sums over the impostors, or over the targets.
struct Ranking::Totals {
  double trials = 0;
  double accepted = 0;
  double worth_accepting = 0;  // Those that the least expected detection cost would accept.
  double cost_bits = 0;
};

Ranking::Ranking(std::span<const ScoredTrial> outcomes) {
  for (const ScoredTrial& outcome : outcomes) {
    trials_.emplace_back(outcome, CostBits(outcome));
    speakers_ =
        std::max({speakers_, outcome.label.enrolment_speaker + 1, outcome.label.test_speaker + 1});
  }
  std::ranges::sort(trials_, std::greater(), &ScoredTrial::score);
}

std::array<Ranking::Totals, 2> Ranking::Sum(std::span<const int> copies) const {
  const double bayes_threshold = std::log(kImpostorsPerTarget);
  std::array<Totals, 2> totals;
  for (const Ranked& trial : trials_) {
    const double weight = WeightOf(trial.label, copies);
    Totals& own = totals[trial.label.is_target ? 1 : 0];
    own.trials += weight;
    if (trial.accepted) own.accepted += weight;
    if (trial.score >= bayes_threshold) own.worth_accepting += weight;
    own.cost_bits += weight * trial.cost_bits;
  }
  return totals;
}

// Lowers the threshold past each distinct score, and visits the errors there.
void Ranking::Sweep(std::span<const int> copies, double impostors, double targets,
                    auto visit) const {
  double admitted = 0;
  double missed = targets;
  for (std::size_t i = 0; i < trials_.size() && trials_[i].score != kNoScore; ++i) {
    const Label& label = trials_[i].label;
    if (label.is_target) {
      missed -= WeightOf(label, copies);
    } else {
      admitted += WeightOf(label, copies);
    }
    if (i + 1 < trials_.size() && trials_[i + 1].score == trials_[i].score) continue;
    visit(ErrorRates{.false_accepts = admitted / impostors, .false_rejects = missed / targets});
  }
}

PerMeasure<double> Ranking::Measures() const { return Measures(std::vector(speakers_, 1)); }

PerMeasure<double> Ranking::Measures(std::span<const int> copies) const {
  const auto [impostors, targets] = Sum(copies);
  PerMeasure<double> measures;
  measures.fill(std::numeric_limits<double>::quiet_NaN());
  if (impostors.trials == 0 || targets.trials == 0) return measures;

  // With many trials unscored the two errors never meet, and the false rejects are what is left.
  ErrorRates last;
  measures[kEer] = last.false_rejects;
  measures[kMinDcf] = DetectionCost(last);
  Sweep(copies, impostors.trials, targets.trials, [&](const ErrorRates& errors) {
    if (errors.false_rejects > errors.false_accepts) {
      measures[kEer] = errors.false_rejects;
    } else if (last.false_rejects > last.false_accepts) {
      measures[kEer] = Crossing(last, errors);
    }
    measures[kMinDcf] = std::min(measures[kMinDcf], DetectionCost(errors));
    last = errors;
  });
  measures[kActualDcf] =
      DetectionCost({.false_accepts = impostors.worth_accepting / impostors.trials,
                     .false_rejects = 1 - (targets.worth_accepting / targets.trials)});
  measures[kCllr] =
      ((impostors.cost_bits / impostors.trials) + (targets.cost_bits / targets.trials)) / 2;
  measures[kFalseAccepts] = impostors.accepted / impostors.trials;
  measures[kFalseRejects] = 1 - (targets.accepted / targets.trials);
  return measures;
}

std::vector<ErrorRates> Ranking::DetCurve() const {
  constexpr double kVisibleRatio = 1.03;
  const std::vector once(speakers_, 1);
  const auto [impostors, targets] = Sum(once);
  std::vector<ErrorRates> curve(1);
  ErrorRates last;
  Sweep(once, impostors.trials, targets.trials, [&](const ErrorRates& errors) {
    if (errors.false_accepts > kVisibleRatio * curve.back().false_accepts ||
        errors.false_rejects * kVisibleRatio < curve.back().false_rejects) {
      curve.push_back(errors);
    }
    last = errors;
  });
  curve.push_back(last);
  return curve;
}

}  // namespace earmark
