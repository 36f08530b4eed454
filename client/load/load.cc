#include "client/load/load.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <functional>
#include <iostream>

#include <unistd.h>

#include "client/load/summary.h"
#include "client/load/workload.h"

namespace earmark::client::load {
namespace {

std::atomic<bool> interrupted = false;

void Interrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);  // A second one does not wait for a server that hangs.
}

int CallersFor(const Options& options) {
  constexpr int kWithoutRate = 8;
  constexpr double kSlowAnswerSeconds = 2;
  constexpr double kMost = 1024;
  if (options.concurrency) return *options.concurrency;
  if (!options.rate) return kWithoutRate;
  return static_cast<int>(std::min(std::ceil(*options.rate * kSlowAnswerSeconds), kMost));
}

void ShowProgress(std::string_view line) {
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\x1b[K" << line;
}

}  // namespace

Outcome Run(const Client& client, std::span<const v1::Input> inputs, const v1::TrialOptions& trial,
            const Options& options) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, Interrupt);
  const Pace pace{
      .callers = CallersFor(options), .rate = options.rate, .duration = Seconds(options.seconds)};
  const auto watch = [&](const Tally& tally) {
    ShowProgress(ToProgress(tally, pace));
    return !interrupted;
  };

  Workload workload(client, inputs, trial, options.rpcs);
  ShowProgress("preparing");
  Outcome outcome;
  outcome.tally = workload.Prepare(pace.callers, [] { return !interrupted; }).transform([&] {
    return Drive(pace, std::bind_front(&Workload::Call, &workload), watch);
  });
  ShowProgress("removing its speakers");
  outcome.tidied = workload.RemoveSpeakers();
  ShowProgress("");
  return outcome;
}

}  // namespace earmark::client::load
