#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/features/mel.h"
#include "core/ivector/total_variability.h"
#include "core/noise/pmc.h"

namespace earmark {

struct FeatureMakers {
  MelAnalyzer mel;
  CepstrumMaker cepstra;
};

// From sound to the statistics that an i-vector is made of. Immutable.
//
// Legend: T frames, B bands.
class FrontEnd {
 public:
  FrontEnd(FeatureMakers makers, Gmm ubm, std::vector<Matrix> voices)
      : mel_(std::move(makers.mel)),
        adapter_(std::move(ubm), std::move(makers.cepstra), std::move(voices)) {}

  // `power` [T x B] is scaled to unit voice. With `pmc`, the frames are aligned, centred and scaled
  // by a UBM that is adapted to the noise in their own pauses.
  [[nodiscard]] CentredStatistics Collect(const Matrix& power, bool pmc) const;

  [[nodiscard]] const MelAnalyzer& mel() const { return mel_; }
  [[nodiscard]] const UbmAdapter& adapter() const { return adapter_; }

 private:
  MelAnalyzer mel_;
  UbmAdapter adapter_;
};

// Everything that decides which vector a recording gets. Immutable.
struct Extractor {
  FrontEnd front_end;
  TotalVariability total_variability;
  std::string fingerprint;

  [[nodiscard]] Vector Extract(const Matrix& power, bool pmc) const {
    return total_variability.Extract(front_end.Collect(power, pmc));
  }

  [[nodiscard]] const MelAnalyzer& mel() const { return front_end.mel(); }
  [[nodiscard]] Index dimension() const { return total_variability.rank(); }
};

}  // namespace earmark
