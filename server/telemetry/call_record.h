#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "core/base/stages.h"
#include "core/base/status.h"
#include "server/auth/caller.h"
#include "server/service/report.h"

namespace earmark::server {

// A call, once it has ended.
struct CallRecord {
  std::string request_id;
  std::string_view method;
  std::string peer;
  // Without a name, if they were not let in.
  Caller caller;
  absl::Status outcome;
  std::chrono::duration<double> elapsed{};
  StageTimes stages{};
  Report report;
};

// The call's one line in the log, which is also its audit line.
void LogCall(const CallRecord& record);

}  // namespace earmark::server
