#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace earmark::client::load {

enum class Rpc : std::uint8_t {
  kVerify,
  kVerifyVoiceprint,
  kStreamVerify,
  kCompare,
  kExtract,
  kBatchScore,
  kIdentify,
  kInfo
};

inline constexpr auto kRpcNames = std::to_array<std::pair<std::string_view, Rpc>>({
    {"verify", Rpc::kVerify},
    {"verify-voiceprint", Rpc::kVerifyVoiceprint},
    {"stream-verify", Rpc::kStreamVerify},
    {"compare", Rpc::kCompare},
    {"extract", Rpc::kExtract},
    {"batch-score", Rpc::kBatchScore},
    {"identify", Rpc::kIdentify},
    {"info", Rpc::kInfo},
});

struct Options {
  // They take turns.
  std::vector<Rpc> rpcs{Rpc::kVerify};
  // The most calls in flight. By default 8, or enough to keep up a rate.
  std::optional<int> concurrency;
  // Calls a second. Without it, each call follows an answer.
  std::optional<double> rate;
  double seconds = 10;
};

}  // namespace earmark::client::load
