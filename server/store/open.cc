#include "server/store/open.h"

#include "server/store/postgres.h"
#include "server/store/sqlite.h"

namespace earmark::server {
namespace {

bool IsUrl(const std::string& location) { return location.contains("://"); }

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location) {
  return InContext("store " + NameOfStore(location),
                   IsUrl(location) ? OpenPostgres(location) : OpenSqlite(location));
}

std::string NameOfStore(const std::string& location) {
  return IsUrl(location) ? "PostgreSQL" : location;
}

}  // namespace earmark::server
