#include "client/load/summary.h"

#include <array>
#include <format>
#include <string_view>

namespace earmark::client::load {
namespace {

struct Percentile {
  std::string_view label;
  std::string_view key;
  double share;
};

constexpr auto kPercentiles = std::to_array<Percentile>(
    {{"p50", "p50_ms", 0.5}, {"p99", "p99_ms", 0.99}, {"p99.9", "p999_ms", 0.999}});

}  // namespace

std::string ToProgress(const Tally& tally, const Pace& pace) {
  return std::format("{:.0f} of {:g} s: {:.1f} answers a second, p99 {:.1f} ms, {} errors",
                     tally.elapsed.count(), pace.duration.count(), tally.answered_per_second(),
                     tally.latencies.Quantile(0.99).count(), tally.errors());
}

std::string ToText(const Tally& tally) {
  std::string table =
      std::format("answered    {} in {:.1f} s\nthroughput  {:.1f} a second\n",
                  tally.latencies.count(), tally.elapsed.count(), tally.answered_per_second());
  for (const auto& [label, key, share] : kPercentiles) {
    table += std::format("{:12}{:.2f} ms\n", label, tally.latencies.Quantile(share).count());
  }
  table += std::format("errors      {}\n", tally.errors());
  for (const auto& [code, failures] : tally.failures) {
    table += std::format("  {} {}, the first: {}\n", failures.count, code, failures.first_message);
  }
  if (tally.unsent > 0) {
    table += std::format("unsent      {}, as every caller was busy; raise --concurrency\n",
                         tally.unsent);
  }
  return table;
}

std::string ToJson(const Tally& tally) {
  std::string json =
      std::format(R"({{"seconds": {:.3f}, "answered": {}, "requests_per_second": {:.2f})",
                  tally.elapsed.count(), tally.latencies.count(), tally.answered_per_second());
  for (const auto& [label, key, share] : kPercentiles) {
    json += std::format(R"(, "{}": {:.3f})", key, tally.latencies.Quantile(share).count());
  }
  std::string by_code;
  for (const auto& [code, failures] : tally.failures) {
    by_code += std::format(R"({}"{}": {})", by_code.empty() ? "" : ", ", code, failures.count);
  }
  return json +
         std::format(R"(, "errors": {}, "errors_by_code": {{{}}}, "unsent": {}}})", tally.errors(),
                     by_code, tally.unsent) +
         '\n';
}

}  // namespace earmark::client::load
