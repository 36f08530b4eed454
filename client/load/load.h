#pragma once

#include <span>

#include "client/client.h"
#include "client/load/driver.h"
#include "client/load/options.h"

namespace earmark::client::load {

struct Outcome {
  // An error if the load could not begin.
  Result<Tally> tally;
  // An error if speakers that it made are left on the server.
  Result<void> tidied;
};

// Loads the server, with progress on standard error if that is a terminal. SIGINT, SIGTERM and
// SIGHUP end it early and in good order.
[[nodiscard]] Outcome Run(const Client& client, std::span<const v1::Input> inputs,
                          const v1::TrialOptions& trial, const Options& options);

}  // namespace earmark::client::load
