// A recording as the identification system sees it.
//
// Legend: T frames, B bands, D cepstra.
#pragma once

#include <cstdint>
#include <optional>

#include "core/audio/audio.h"
#include "core/base/status.h"
#include "core/math/matrix.h"

namespace earmark {

// Up to 3.8 kHz, and up to 7.6 kHz.
enum class Band : std::uint8_t { kNarrow, kWide };

// The mel power of every frame, scaled to unit voice.
struct Spectra {
  Matrix power;  // [T x B]
  Matrix noise;  // Its quietest frames.
};

class Recording {
 public:
  // Leaves out digital silence, and refuses what cannot hold a voice.
  static absl::StatusOr<Recording> Analyze(const Audio& audio);

  // The widest that the sound really covers, whatever its sample rate.
  [[nodiscard]] Band band() const { return wide_ ? Band::kWide : Band::kNarrow; }
  // `band` is no wider than band().
  [[nodiscard]] const Spectra& In(Band band) const {
    return band == Band::kWide ? *wide_ : narrow_;
  }
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  Spectra narrow_;
  std::optional<Spectra> wide_;
  double seconds_ = 0;
};

// Cepstra 1 to 16 [T x D] of every frame of `power` [T x B], with their mean left in.
[[nodiscard]] Matrix Cepstra(const Matrix& power);

}  // namespace earmark
