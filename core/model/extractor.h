#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/audio/audio.h"
#include "core/features/mel.h"
#include "core/ivector/total_variability.h"
#include "core/kaldi/front_end.h"
#include "core/noise/compensation.h"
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

  // How well the UBM explains the speech in `power`.
  [[nodiscard]] double LogLikelihood(const Matrix& power) const;

  [[nodiscard]] const MelAnalyzer& mel() const { return mel_; }
  [[nodiscard]] const UbmAdapter& adapter() const { return adapter_; }

 private:
  MelAnalyzer mel_;
  UbmAdapter adapter_;
};

struct OwnExtractor {
  FrontEnd front_end;
  TotalVariability total_variability;
};

struct KaldiExtractor {
  FeatureMakers gates;  // What the quality gates see. Its cepstra are not used.
  kaldi::FrontEnd front_end;
  TotalVariability total_variability;
};

// The callers make the vectors themselves.
struct NoExtractor {
  Index dimension;
};

// One recording, at an extractor's rate, in the form that each kind wants.
struct Heard {
  const Audio& sound;   // As it came.
  const Matrix& power;  // Of its speech, scaled to unit voice.
};

// Everything that decides which vector a recording gets. Immutable.
struct Extractor {
  std::variant<NoExtractor, OwnExtractor, KaldiExtractor> kind;
  std::string fingerprint;

  [[nodiscard]] Index dimension() const;
  [[nodiscard]] Index components() const;
  [[nodiscard]] bool takes_audio() const { return !std::holds_alternative<NoExtractor>(kind); }
  [[nodiscard]] bool is_kaldis() const { return std::holds_alternative<KaldiExtractor>(kind); }
  [[nodiscard]] bool has_pmc() const { return std::holds_alternative<OwnExtractor>(kind); }

  [[nodiscard]] CompensationOptions compensation_options() const;

  // These need one that takes audio.
  [[nodiscard]] const MelAnalyzer& mel() const;
  [[nodiscard]] Vector Extract(const Heard& heard, bool pmc) const;
};

}  // namespace earmark
