#include "core/scoring/calibration.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <vector>

#include "core/math/moments.h"
#include "core/math/regression.h"

namespace earmark {
namespace {

using Terms = Eigen::Matrix<double, Calibration::kThresholdTerms, 1>;

// Both span the range that the curves are fitted on, outside which they are not trusted. The curves
// are straight in a side's brevity, but may peak at any SNR.
constexpr std::array kSecondsGrid{1.F, 30.F};
constexpr std::array kSnrGridDb{-5.F, -2.5F, 0.F,  2.5F,  5.F,  7.5F,  10.F, 12.5F,
                                15.F, 17.5F, 20.F, 22.5F, 25.F, 27.5F, 30.F};

// Each is about 0 at best and 1 at worst.
struct Handicap {
  double brevity;
  double noisiness;
};

Handicap HandicapOf(float speech_seconds, float snr_db) {
  const float seconds = std::clamp(speech_seconds, kSecondsGrid.front(), kSecondsGrid.back());
  const float snr = std::clamp(snr_db, kSnrGridDb.front(), kSnrGridDb.back());
  return {.brevity = 1 / std::sqrt(seconds), .noisiness = 1 - snr / kSnrGridDb.back()};
}

// The handicaps that a side may have: just one if its conditions are known.
std::vector<Handicap> PossibleHandicaps(const Conditions& side) {
  const auto known_or = [](const std::optional<float>& value, std::span<const float> grid) {
    return value ? std::span(&*value, 1) : grid;
  };
  std::vector<Handicap> possible;
  for (const float seconds : known_or(side.speech_seconds, kSecondsGrid)) {
    for (const float snr_db : known_or(side.snr_db, kSnrGridDb)) {
      possible.push_back(HandicapOf(seconds, snr_db));
    }
  }
  return possible;
}

// What hints that the two sides share a channel.
struct Signs {
  double biases;
  double colour;
};

Signs SignsOf(const Conditions& a, const Conditions& b, std::optional<float> shared_colour) {
  constexpr float kColourOfARoom = 0.5F;
  return {.biases = a.bias + b.bias, .colour = shared_colour.value_or(kColourOfARoom)};
}

Terms TermsOf(Handicap a, Handicap b, Signs signs) {
  // Only what exceeds the colour of a voice and an ordinary microphone counts. Noise has a colour
  // of its own, which may match the other side's by chance.
  constexpr double kOrdinaryColour = 0.4;
  const double trust = 1 - (0.3 * std::max(a.noisiness, b.noisiness));
  const double odd_colour = std::max(0.0, (trust * signs.colour) - kOrdinaryColour);
  return {1,
          a.brevity + b.brevity,
          a.brevity * b.brevity,
          a.noisiness + b.noisiness,
          a.noisiness * a.noisiness + b.noisiness * b.noisiness,
          a.noisiness * b.noisiness,
          a.brevity * a.noisiness + b.brevity * b.noisiness,
          (a.brevity + b.brevity) * (a.noisiness * b.noisiness),
          signs.biases,
          odd_colour,
          odd_colour * a.noisiness * b.noisiness};
}

// The raw score at which the common scale reads 0, and how much further on it reads 1.
struct Scale {
  double origin;
  double unit;

  [[nodiscard]] double Read(double raw_score) const { return (raw_score - origin) / unit; }
  [[nodiscard]] double RawAt(double reading) const { return origin + reading * unit; }
};

Scale ScaleFor(const Calibration& calibration, const Terms& terms) {
  const double origin = calibration.tenth.dot(terms);
  return {.origin = origin, .unit = std::max(calibration.hundredth.dot(terms) - origin, 1e-3)};
}

// Linear in the logarithm of the rate. Past the table that is an exponential tail, which is heavier
// than the Gaussian one that scores tend to have, and so errs toward rejection.
double TailAt(const VectorD& tail, double rate) {
  const auto& rates = Calibration::kTailRates;
  Index i = 1;
  while (i + 1 < tail.size() && rates.at(i) > rate) ++i;
  return std::lerp(tail[i - 1], tail[i],
                   std::log(rate / rates.at(i - 1)) / std::log(rates.at(i) / rates.at(i - 1)));
}

// The terms under which it takes the highest raw score to reach `bar`.
Terms StrictestTerms(const Calibration& calibration, const Conditions& a, const Conditions& b,
                     Signs signs, double bar) {
  Terms strictest = Terms::Zero();
  double highest = -std::numeric_limits<double>::infinity();
  for (const auto [side_a, side_b] :
       std::views::cartesian_product(PossibleHandicaps(a), PossibleHandicaps(b))) {
    const Terms terms = TermsOf(side_a, side_b, signs);
    const Scale scale = ScaleFor(calibration, terms);
    if (const double needed = scale.RawAt(bar); needed > highest) {
      highest = needed;
      strictest = terms;
    }
  }
  return strictest;
}

}  // namespace

CalibratedScore Calibration::Apply(double raw_score, const Conditions& a, const Conditions& b,
                                   double false_accept_rate,
                                   std::optional<float> shared_colour) const {
  const double bar = TailAt(tail, false_accept_rate);
  const Terms terms = StrictestTerms(*this, a, b, SignsOf(a, b, shared_colour), bar);
  // A higher raw score must never give a lower ratio.
  const double gain = std::max(slope.dot(terms.head<kScoreTerms>()), 0.01);
  const double offset = intercept.dot(terms.head<kScoreTerms>());
  return {.score = gain * raw_score + offset,
          .threshold = gain * ScaleFor(*this, terms).RawAt(bar) + offset};
}

absl::StatusOr<Calibration> FitCalibration(std::span<const LabelledScore> trials) {
  constexpr Index kFewestTargets = 20;
  constexpr Index kFewestImpostors = 200;
  const Index count = std::ssize(trials);
  MatrixD terms(count, Calibration::kThresholdTerms);
  VectorD scores(count);
  VectorD labels(count);
  std::vector<Index> impostors;
  std::vector<Index> plain;
  for (const auto& [i, trial] : std::views::enumerate(trials)) {
    terms.row(i) = TermsOf(PossibleHandicaps(trial.a).front(), PossibleHandicaps(trial.b).front(),
                           SignsOf(trial.a, trial.b, trial.shared_colour));
    scores[i] = trial.raw_score;
    labels[i] = trial.is_target ? 1 : 0;
    if (!trial.is_target) impostors.push_back(i);
    if (!trial.shares_channel) plain.push_back(i);
  }
  const Index targets = std::lround(labels(plain).sum());
  if (targets < kFewestTargets || std::ssize(impostors) < kFewestImpostors) {
    return Error(
        kTooLittleData,
        "calibration needs {} target and {} impostor trials with a score, and has {} and {}",
        kFewestTargets, kFewestImpostors, targets, impostors.size());
  }

  const MatrixD impostor_terms = terms(impostors, Eigen::all);
  Calibration calibration{.tenth = FitQuantile(impostor_terms, scores(impostors), 0.1),
                          .hundredth = FitQuantile(impostor_terms, scores(impostors), 0.01),
                          .tail = VectorD(Calibration::kTailRates.size())};
  const Vector readings = Vector::NullaryExpr(std::ssize(impostors), [&](Index i) {
    return static_cast<float>(
        ScaleFor(calibration, impostor_terms.row(i)).Read(scores[impostors[i]]));
  });
  for (const auto [i, rate] : std::views::enumerate(Calibration::kTailRates)) {
    calibration.tail[i] = Quantile(readings, 1 - rate);
  }

  const MatrixD plain_terms = terms(plain, Eigen::seqN(0, Calibration::kScoreTerms));
  const VectorD plain_scores = scores(plain);
  MatrixD design(plain_terms.rows(), 2 * Calibration::kScoreTerms);
  design << plain_scores.asDiagonal() * plain_terms, plain_terms;
  const VectorD coefficients = FitLogOdds(design, labels(plain));
  calibration.slope = coefficients.head(Calibration::kScoreTerms);
  calibration.intercept = coefficients.tail(Calibration::kScoreTerms);
  return calibration;
}

}  // namespace earmark
