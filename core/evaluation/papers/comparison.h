// Our figures beside the papers', for docs/papers.md.
#pragma once

#include <string>

#include "core/evaluation/papers/identification.h"
#include "core/evaluation/papers/verification.h"

namespace earmark::papers {

[[nodiscard]] std::string AsMarkdown(const VerificationTables& tables);
[[nodiscard]] std::string AsMarkdown(const IdentificationTables& tables);

// Tables 1 and 2 against SNR, as the mean over noises and sexes: ours, and the paper's.
[[nodiscard]] std::string AsSvg(const VerificationTables& tables);

}  // namespace earmark::papers
