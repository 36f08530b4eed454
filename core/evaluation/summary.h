// An evaluation's figures, in words and as JSON.
#pragma once

#include <string>
#include <vector>

#include "core/evaluation/evaluation.h"
#include "core/evaluation/table.h"

namespace earmark {

// Sentences on what was measured, and on how to read the table.
[[nodiscard]] std::vector<std::string> Describe(const Evaluation& evaluation);

[[nodiscard]] Table ResultsTable(const Evaluation& evaluation);

// A sentence for each kind of reason why trials had no score.
[[nodiscard]] std::vector<std::string> ExplainUnscored(const Evaluation& evaluation);

[[nodiscard]] std::string AsText(const Evaluation& evaluation);

// As proto/earmark/format/v1/evaluation.proto describes.
absl::StatusOr<std::string> AsJson(const Evaluation& evaluation);

}  // namespace earmark
