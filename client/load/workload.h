#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "client/client.h"
#include "client/load/options.h"

namespace earmark::client::load {

// The calls of a load, and the speakers that they need. Each input is held against its own voice,
// under an id that nobody else has, so no attempt fails and nobody is locked out.
class Workload {
 public:
  // Keeps references to its arguments.
  Workload(const Client& client, std::span<const v1::Input> inputs, const v1::TrialOptions& trial,
           std::span<const Rpc> rpcs);

  // Checks the inputs, and enrols speakers for so many callers while `go_on` says so. However it
  // ends, call RemoveSpeakers.
  Result<void> Prepare(int callers, const std::function<bool()>& go_on);

  // Fails also if the answer is wrong. Thread-safe.
  [[nodiscard]] Result<void> Call(int caller, std::int64_t turn) const;

  Result<void> RemoveSpeakers();

 private:
  [[nodiscard]] bool Uses(Rpc rpc) const;
  [[nodiscard]] std::string IdOf(std::size_t speaker) const;
  Result<void> AddVoiceprint(std::size_t input);
  Result<void> AddSpeakers(int callers, const std::function<bool()>& go_on);

  [[nodiscard]] Result<void> Send(Rpc rpc, std::size_t speaker) const;
  [[nodiscard]] Result<void> Stream(std::size_t speaker) const;
  [[nodiscard]] Result<void> Delete(std::size_t speaker) const;

  template <typename Request>
  [[nodiscard]] Request TrialOf(std::size_t input) const;

  const Client& client_;
  const std::span<const v1::Input> inputs_;
  const v1::TrialOptions& trial_;
  const std::span<const Rpc> rpcs_;
  const std::string id_prefix_;

  std::vector<v1::Voiceprint> voiceprints_;  // One for each input.
  // Speaker s has the voice of input s, counted round. Callers form teams, and team t takes turns
  // with speakers t, t + teams_, t + 2 teams_ ...
  std::size_t teams_ = 1;
  std::size_t speakers_;
  std::size_t maybe_enrolled_ = 0;
};

}  // namespace earmark::client::load
