// How well a list of trials was judged. docs/evaluation.md defines each measure.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace earmark {

// No threshold accepts a trial with this score.
inline constexpr double kNoScore = -std::numeric_limits<double>::infinity();

// The truth about a trial.
struct Label {
  bool is_target = false;
  // Numbered from 0, with no gaps.
  int enrolment_speaker = 0;
  int test_speaker = 0;
};

struct ScoredTrial {
  Label label;
  double score = kNoScore;  // A natural-log likelihood ratio.
  bool accepted = false;
};

enum Measure : std::uint8_t { kEer, kMinDcf, kActualDcf, kCllr, kFalseAccepts, kFalseRejects };

// Indexed by Measure. Rates are shares of 1.
template <typename Value>
using PerMeasure = std::array<Value, kFalseRejects + 1>;

struct ErrorRates {
  double false_accepts = 0;
  double false_rejects = 1;
};

// Outcomes in order of score, so that each measurement of them takes linear time. Immutable.
class Ranking {
 public:
  explicit Ranking(std::span<const ScoredTrial> outcomes);

  // As if each speaker had taken part `copies[speaker]` times. All are NaN if that leaves no
  // target or no impostor.
  [[nodiscard]] PerMeasure<double> Measures(std::span<const int> copies) const;
  [[nodiscard]] PerMeasure<double> Measures() const;

  // The errors from the highest threshold to the lowest, at as many points as a plot can show.
  [[nodiscard]] std::vector<ErrorRates> DetCurve() const;

  [[nodiscard]] int speakers() const { return speakers_; }

 private:
  struct Ranked : ScoredTrial {
    double cost_bits;
  };
  struct Totals;

  [[nodiscard]] std::array<Totals, 2> Sum(std::span<const int> copies) const;
  void Sweep(std::span<const int> copies, double impostors, double targets, auto visit) const;

  std::vector<Ranked> trials_;  // Best score first.
  int speakers_ = 0;
};

}  // namespace earmark
