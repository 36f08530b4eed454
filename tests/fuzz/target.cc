#include "tests/fuzz/target.h"

#include <cstdlib>
#include <iostream>

namespace earmark::fuzz {

void Require(bool promise, std::source_location where) {
  if (promise) return;
  std::cerr << where.file_name() << ':' << where.line() << ": a promise is broken\n";
  std::abort();
}

void RequireExplained(const absl::Status& status) {
  const bool is_own_fault = absl::IsInternal(status) || absl::IsUnavailable(status) ||
                            ReasonOf(status) == "STORE_DAMAGED";
  if (status.ok() || (!is_own_fault && !ReasonOf(status).empty() && !status.message().empty())) {
    return;
  }
  std::cerr << status << '\n';
  Require(false);
}

}  // namespace earmark::fuzz
