#include "server/store/noise_table.h"

#include <algorithm>

namespace earmark::server {
namespace {

// Both databases know a blob's length without reading it.
constexpr std::string_view kSelectListing =
    "SELECT serial, name, length(file) FROM noise_models WHERE tenant = $1 ORDER BY serial";

std::vector<StoredNoise> ListingIn(const Rows& rows) {
  std::vector<StoredNoise> listing;
  listing.reserve(rows.size());
  for (const Row& row : rows) listing.emplace_back(row[0].integer, row[1].bytes, row[2].integer);
  return listing;
}

}  // namespace

absl::StatusOr<std::vector<StoredNoise>> NoiseTable::List() const {
  ASSIGN_OR_RETURN(const Rows rows, tenant_.database.Read(kSelectListing, {tenant_.name}));
  return ListingIn(rows);
}

absl::StatusOr<std::optional<std::string>> NoiseTable::File(std::int64_t serial) const {
  ASSIGN_OR_RETURN(Rows rows, tenant_.database.Read(
                                  "SELECT file FROM noise_models WHERE tenant = $1 AND serial = $2",
                                  {tenant_.name, serial}));
  if (rows.empty()) return std::nullopt;
  return std::move(rows[0][0].bytes);
}

absl::Status NoiseTable::Add(std::string_view name, std::string_view file,
                             const RoomCheck& has_room) const {
  return tenant_.Change([&](Connection& connection, const auto& next_revision) -> absl::Status {
    ASSIGN_OR_RETURN(const Rows rows, connection.Query(kSelectListing, {tenant_.name}));
    const std::vector<StoredNoise> present = ListingIn(rows);
    if (std::ranges::contains(present, name, &StoredNoise::name)) {
      return Error(kNoiseModelExists, "there is already a noise model named {:?}", name);
    }
    RETURN_IF_ERROR(has_room(present));
    return connection
        .Query("INSERT INTO noise_models (tenant, name, serial, file) VALUES ($1, $2, $3, $4)",
               {tenant_.name, name, next_revision(), Blob{file}})
        .status();
  });
}

absl::StatusOr<bool> NoiseTable::Delete(std::string_view name) const {
  Rows deleted;
  RETURN_IF_ERROR(tenant_.Change([&](Connection& connection, const auto&) -> absl::Status {
    ASSIGN_OR_RETURN(deleted,
                     connection.Query("DELETE FROM noise_models WHERE tenant = $1 AND name = $2 "
                                      "RETURNING serial",
                                      {tenant_.name, name}));
    return absl::OkStatus();
  }));
  return !deleted.empty();
}

}  // namespace earmark::server
