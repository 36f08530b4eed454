#include "server/store/tenant.h"

namespace earmark::server {
namespace {

constexpr std::string_view kSelectRevision = "SELECT revision FROM tenants WHERE tenant = $1";

std::int64_t RevisionIn(const Rows& rows) { return rows.empty() ? 0 : rows[0][0].integer; }

}  // namespace

absl::StatusOr<std::int64_t> Tenant::Revision() const {
  ASSIGN_OR_RETURN(const Rows rows, database.Read(kSelectRevision, {name}));
  return RevisionIn(rows);
}

absl::Status Tenant::Change(
    const std::function<absl::Status(Connection&, const NextRevision&)>& work) const {
  return database.Write({.lock = name}, [&](Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const Rows rows, connection.Query(kSelectRevision, {name}));
    std::int64_t revision = RevisionIn(rows);
    RETURN_IF_ERROR(work(connection, [&] { return ++revision; }));
    if (revision == RevisionIn(rows)) return absl::OkStatus();
    return connection
        .Query(
            "INSERT INTO tenants (tenant, revision) VALUES ($1, $2) "
            "ON CONFLICT (tenant) DO UPDATE SET revision = excluded.revision",
            {name, revision})
        .status();
  });
}

}  // namespace earmark::server
