#include "server/store/open.h"

#include <algorithm>
#include <array>

#include "server/store/postgres.h"
#include "server/store/sqlite.h"

namespace earmark::server {
namespace {

constexpr std::array<std::string_view, 3> kKeywordsOfLibpq{"host=", "dbname=", "password="};

bool IsUrl(const std::string& location) { return location.contains("://"); }

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location) {
  // It would become the name of a SQLite file, and be logged with its password.
  if (!IsUrl(location) && std::ranges::any_of(kKeywordsOfLibpq, [&](std::string_view keyword) {
        return location.contains(keyword);
      })) {
    return Error(kInvalidOption, "--store names a database by keywords; give it as postgresql://…");
  }
  return InContext("store " + NameOfStore(location),
                   IsUrl(location) ? OpenPostgres(location) : OpenSqlite(location));
}

std::string NameOfStore(const std::string& location) {
  return IsUrl(location) ? "PostgreSQL" : location;
}

}  // namespace earmark::server
