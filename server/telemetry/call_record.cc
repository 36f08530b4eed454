#include "server/telemetry/call_record.h"

#include <cmath>

#include "server/base/log.h"

namespace earmark::server {

// The message of a caller's mistake is left out, because it can quote the request.
void LogCall(const CallRecord& record) {
  const absl::Status& outcome = record.outcome;
  const bool is_own_fault =
      absl::IsInternal(outcome) || absl::IsUnavailable(outcome) || absl::IsDataLoss(outcome);
  Log(is_own_fault ? LogLevel::kError : LogLevel::kInfo,
      record.report.speakers.empty() ? "call" : "audit",
      {{"request_id", record.request_id},
       {"method", record.method},
       {"caller", record.caller.name},
       {"tenant", record.caller.tenant},
       {"peer", record.peer},
       {"speakers", record.report.speakers},
       {"code", absl::StatusCodeToString(outcome.code())},
       {"reason", ReasonOf(outcome)},
       {"error", is_own_fault ? MessageOf(outcome) : ""},
       {"decision", record.report.decision},
       {"noise_model", record.report.noise_model},
       {"milliseconds", std::round(record.elapsed.count() * 1e5) / 100}});
}

}  // namespace earmark::server
