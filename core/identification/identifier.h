// Closed-set identification: which of the enrolled speakers is likeliest to have made a recording.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/identification/speaker_model.h"

namespace earmark {

// Each speaker's recordings, by name.
using Enrolments = std::map<std::string, std::vector<Recording>>;

// Immutable.
class Identifier {
 public:
  // Trains every speaker's models, on all cores. Leaving a speaker out would hand their tests to
  // another, so one who cannot be enrolled is an error.
  static absl::StatusOr<Identifier> Create(const Enrolments& enrolments);

  // The speaker's name. All are compared in one band: the widest that the test and every
  // enrolment cover.
  [[nodiscard]] absl::StatusOr<std::string> Identify(const Recording& test,
                                                     IdentificationMethod method) const;

  // The widest that every enrolment covers.
  [[nodiscard]] Band band() const { return band_; }

 private:
  struct Speaker {
    std::string name;
    std::map<Band, SpeakerModel> models;
  };

  Band band_ = Band::kWide;
  std::vector<Speaker> speakers_;
};

}  // namespace earmark
