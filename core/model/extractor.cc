#include "core/model/extractor.h"

namespace earmark {

CentredStatistics FrontEnd::Collect(const Matrix& power, bool pmc) const {
  const Matrix features = adapter_.cepstra().VoiceFeatures(power, LoudFrames(power));
  if (!pmc) return CollectCentred(adapter_.ubm(), features);
  return CollectCentred(adapter_.Adapt(SelectRows(power, PauseFrames(power))), features);
}

}  // namespace earmark
