#pragma once

#include <span>

#include "core/model/model.h"
#include "core/training/corpus.h"

namespace earmark {

// Whether most of a sample of the corpus is speech in the band of `model`. `models`
// are those that take audio, widest first.
[[nodiscard]] bool Covers(const Corpus& corpus, const Model& model, std::span<const Model> models);

// Whether most of a sample of it was recorded at its rate, and not raised from a lower one.
[[nodiscard]] bool FillsBand(const Corpus& corpus);

}  // namespace earmark
