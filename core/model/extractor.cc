#include "core/model/extractor.h"

namespace earmark {

CentredStatistics FrontEnd::Collect(const Matrix& power, bool pmc) const {
  const Matrix features = adapter_.cepstra().VoiceFeatures(power, LoudFrames(power));
  if (!pmc) return CollectCentred(adapter_.ubm(), features);
  return CollectCentred(adapter_.Adapt(SelectRows(power, PauseFrames(power))), features);
}

double FrontEnd::LogLikelihood(const Matrix& power) const {
  return adapter_.ubm()
      .Align(adapter_.cepstra().VoiceFeatures(power, LoudFrames(power)))
      .log_likelihood();
}

Index Extractor::dimension() const {
  if (const auto* own = std::get_if<OwnExtractor>(&kind)) return own->total_variability.rank();
  if (const auto* imported = std::get_if<KaldiExtractor>(&kind))
    return imported->total_variability.rank();
  return std::get<NoExtractor>(kind).dimension;
}

Index Extractor::components() const {
  if (const auto* own = std::get_if<OwnExtractor>(&kind))
    return own->front_end.adapter().ubm().components();
  return takes_audio() ? std::get<KaldiExtractor>(kind).front_end.ubm().diagonal.components() : 0;
}

// Kaldi's T and LDA have seen no noise. They magnify directions in which the pairs say little, so
// the fits are held closer to doing nothing.
CompensationOptions Extractor::compensation_options() const {
  if (!is_kaldis()) return {};
  return {.noise_shrinkage = 0.4, .rotation_ridge = 20};
}

const MelAnalyzer& Extractor::mel() const {
  if (const auto* own = std::get_if<OwnExtractor>(&kind)) return own->front_end.mel();
  return std::get<KaldiExtractor>(kind).gates.mel;
}

Vector Extractor::Extract(const Heard& heard, bool pmc) const {
  if (const auto* own = std::get_if<OwnExtractor>(&kind))
    return own->total_variability.Extract(own->front_end.Collect(heard.power, pmc));
  const auto& imported = std::get<KaldiExtractor>(kind);
  return imported.total_variability.Extract(imported.front_end.Collect(heard.sound.samples));
}

}  // namespace earmark
