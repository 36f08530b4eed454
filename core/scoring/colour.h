// A loudspeaker, microphone or room that two recordings share makes any two voices look alike. It
// also gives both the same odd long-term spectrum, which is how it is found out.
//
// Legend: B bands.
#pragma once

#include <optional>

#include "core/base/status.h"
#include "core/math/matrix.h"

namespace earmark {

// How the long-term spectra of ordinary recordings vary. Empty in a model that takes no audio.
struct UsualSpectra {
  Vector mean;      // [B]
  Matrix whitener;  // [(B - 1) x (B - 1)] Of the steps from band to band.

  // `spectra` is [any x B].
  static absl::StatusOr<UsualSpectra> Fit(const Matrix& spectra);

  // How `spectrum` departs from the usual, in deviations. Empty if that is.
  [[nodiscard]] Vector ColourOf(const Vector& spectrum) const;
};

// About 0 for unrelated recordings, and up to 1.5 behind one odd channel. Nothing if a colour is
// not known.
[[nodiscard]] std::optional<float> SharedColour(const Vector& a, const Vector& b);

}  // namespace earmark
