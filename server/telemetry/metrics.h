// The Prometheus metrics, which docs/operations.md lists. None names a speaker, caller or tenant.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "server/admission/worker_pool.h"
#include "server/base/listen_address.h"
#include "server/telemetry/call_record.h"

namespace earmark::server {

struct Occupancy {
  int workers = 0;
  int open_calls = 0;
  Load load;
};

// Thread-safe.
class Metrics {
 public:
  // Serves GET /metrics for as long as it is held.
  struct Page {
    ListenAddress address;
    std::shared_ptr<void> server;
  };

  Metrics();

  void Count(const CallRecord& record);
  void CountReload(std::string_view part, bool succeeded);

  // `occupancy` is asked at each scrape.
  [[nodiscard]] absl::StatusOr<Page> Serve(const ListenAddress& address,
                                           std::function<Occupancy()> occupancy) const;

 private:
  struct Families;

  std::shared_ptr<Families> families_;
};

}  // namespace earmark::server
