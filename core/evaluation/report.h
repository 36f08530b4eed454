#pragma once

#include <string>

#include "core/evaluation/evaluation.h"

namespace earmark {

// A page with the table, the errors against SNR and the DET curves. It loads nothing else.
[[nodiscard]] std::string AsHtml(const Evaluation& evaluation);

}  // namespace earmark
