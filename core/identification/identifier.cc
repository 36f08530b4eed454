#include "core/identification/identifier.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/engine/reasons.h"
#include "core/math/moments.h"

namespace earmark {
namespace {

// Some four frames for each Gaussian.
constexpr double kShortestEnrolmentSeconds = 5;

Spectra Join(const std::vector<Recording>& recordings, Band band) {
  std::vector<Matrix> power;
  std::vector<Matrix> noise;
  for (const Recording& recording : recordings) {
    power.push_back(recording.In(band).power);
    noise.push_back(recording.In(band).noise);
  }
  return {.power = Stack(power), .noise = Stack(noise)};
}

}  // namespace

absl::StatusOr<Identifier> Identifier::Create(const Enrolments& enrolments) {
  if (enrolments.size() < 2) {
    return Error(kTooLittleData, "identification needs at least 2 speakers, and there is {}",
                 enrolments.size());
  }
  Identifier identifier;
  for (const auto& [name, recordings] : enrolments) {
    double seconds = 0;
    for (const Recording& recording : recordings) {
      seconds += recording.seconds();
      identifier.band_ = std::min(identifier.band_, recording.band());
    }
    if (seconds < kShortestEnrolmentSeconds) {
      return Error(kTooLittleData, "speaker {:?} has {:.2f} s of sound, and needs at least {} s",
                   name, seconds, kShortestEnrolmentSeconds);
    }
    identifier.speakers_.push_back({.name = name});
  }

  Progress progress("Enrolling", enrolments.size());
  ParallelFor(enrolments.size(), [&](std::size_t i) {
    auto& [name, models] = identifier.speakers_[i];
    for (const Band band : {Band::kNarrow, Band::kWide}) {
      if (band <= identifier.band_) models.try_emplace(band, Join(enrolments.at(name), band));
    }
    progress.Step();
  });
  return identifier;
}

absl::StatusOr<std::string> Identifier::Identify(const Recording& test,
                                                 IdentificationMethod method) const {
  const Band band = std::min(band_, test.band());
  std::vector<double> scores;
  for (const Speaker& speaker : speakers_) {
    scores.push_back(speaker.models.at(band).Score(test.In(band), method));
    if (!std::isfinite(scores.back())) {
      return Error(kNoSpeech, "the recording varies too little to be compared with speaker {:?}",
                   speaker.name);
    }
  }
  const auto best = std::ranges::max_element(scores);
  const std::string& name = speakers_[best - scores.begin()].name;
  if (const auto twin = std::find(best + 1, scores.end(), *best); twin != scores.end()) {
    return Error(kTooLittleData, "speakers {:?} and {:?} fit equally well", name,
                 speakers_[twin - scores.begin()].name);
  }
  return name;
}

}  // namespace earmark
