// What each call of the API does, with no knowledge of how it arrived.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "server/base/replaceable.h"
#include "server/service/call.h"

namespace earmark::server {

inline constexpr Reason kRoleTooLow{absl::StatusCode::kPermissionDenied, "ROLE_TOO_LOW"};

struct ApiMethod {
  std::string_view name;
  // The least that may call it.
  Role role;
  // From a serialised request to a serialised response. Null for the stream: see StreamSession.
  absl::StatusOr<std::string> (*answer)(Call& call, std::string_view request);
  // Whether it is so quick that it need not wait for a worker, and so answers under any load.
  bool is_instant = false;
};

// All of EarmarkService.
[[nodiscard]] std::span<const ApiMethod> ApiMethods();

// Thread-safe. The database must outlive it, and it must outlive its calls.
class Service {
 public:
  Service(Engine engine, Database& database, const Limits& limits);

  // Fails if the method is not for the caller's role.
  absl::StatusOr<Call> Begin(const ApiMethod& method, const Caller& caller,
                             std::function<absl::Status()> may_go_on = absl::OkStatus);

  // For calls that begin from now on. The same models again change nothing.
  void Replace(Engine engine);

  [[nodiscard]] const Limits& limits() const { return limits_; }

 private:
  Database& database_;
  const Limits limits_;
  AttemptLimiter attempts_;
  Replaceable<Edition> edition_;
};

}  // namespace earmark::server
