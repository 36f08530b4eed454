#include "server/store/schema.h"

#include <algorithm>
#include <array>
#include <ranges>

#include <absl/strings/str_replace.h>

namespace earmark::server {
namespace {

// Once released, a migration is never changed. Add another.
constexpr auto kMigrations = std::to_array<std::string_view>({R"sql(
  CREATE TABLE earmark_schema (version BIGINT NOT NULL);
  INSERT INTO earmark_schema VALUES (0);

  CREATE TABLE tenants (tenant TEXT PRIMARY KEY, revision BIGINT NOT NULL);

  CREATE TABLE speakers (
    digest {blob} PRIMARY KEY,
    tenant TEXT NOT NULL,
    serial BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    created_ms BIGINT NOT NULL,
    updated_ms BIGINT NOT NULL,
    forgiven_ms BIGINT NOT NULL DEFAULT 0,
    {padding}
    id TEXT NOT NULL,
    voiceprint {blob} NOT NULL,
    UNIQUE (tenant, serial),
    UNIQUE (tenant, revision));

  CREATE TABLE deletions (
    tenant TEXT NOT NULL,
    revision BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    PRIMARY KEY (tenant, revision));

  CREATE TABLE receipts (
    tenant TEXT NOT NULL,
    serial BIGINT NOT NULL,
    id_digest {blob} NOT NULL,
    request_digest {blob} NOT NULL,
    created_ms BIGINT NOT NULL,
    response {blob} NOT NULL,
    PRIMARY KEY (tenant, serial, id_digest));

  CREATE TABLE noise_models (
    tenant TEXT NOT NULL,
    name TEXT NOT NULL,
    serial BIGINT NOT NULL,
    file {blob} NOT NULL,
    PRIMARY KEY (tenant, name));
)sql"});

absl::StatusOr<std::int64_t> VersionOf(Connection& connection, const Dialect& dialect) {
  ASSIGN_OR_RETURN(const Rows tables, connection.Query(dialect.select_table_names, {}));
  if (tables.empty()) return 0;
  if (std::ranges::none_of(tables,
                           [](const Row& row) { return row[0].bytes == "earmark_schema"; })) {
    return Error(kForeignStore, "it is another program's database");
  }
  ASSIGN_OR_RETURN(const Rows versions, connection.Query("SELECT version FROM earmark_schema", {}));
  if (versions.size() != 1 || versions[0][0].integer < 1) {
    return Error(kStoreDamaged, "it does not state its schema's version");
  }
  return versions[0][0].integer;
}

std::string InDialect(std::string_view sql, const Dialect& dialect) {
  return absl::StrReplaceAll(std::string(sql),
                             {{"{blob}", std::string(dialect.blob_type)},
                              {"{padding}", std::string(dialect.padding_column)}});
}

}  // namespace

std::span<const std::string_view> Migrations() { return kMigrations; }

absl::Status Migrate(Database& database, std::span<const std::string_view> migrations) {
  return database.Write({.lock = "the schema"}, [&](Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const std::int64_t version, VersionOf(connection, database.dialect()));
    const std::int64_t latest = std::ssize(migrations);
    if (version == latest) return absl::OkStatus();
    if (version > latest) {
      return Error(kForeignStore, "its schema has version {}, and this Earmark reads up to {}",
                   version, latest);
    }
    for (const std::string_view migration : migrations | std::views::drop(version)) {
      RETURN_IF_ERROR(connection.Execute(InDialect(migration, database.dialect())));
    }
    return connection.Query("UPDATE earmark_schema SET version = $1", {latest}).status();
  });
}

}  // namespace earmark::server
