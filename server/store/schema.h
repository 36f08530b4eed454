// The tables, which docs/formats.md describes.
#pragma once

#include <span>
#include <string_view>

#include "server/store/database.h"

namespace earmark::server {

inline constexpr Reason kForeignStore{absl::StatusCode::kFailedPrecondition, "FOREIGN_STORE"};

// The nth takes a store from version n - 1 to n. {blob} and {padding} stand for the
// dialect's own words.
[[nodiscard]] std::span<const std::string_view> Migrations();

// Applies those that the store lacks: all, or none. Another program's database, or that of a later
// Earmark, is refused untouched.
absl::Status Migrate(Database& database, std::span<const std::string_view> migrations);

}  // namespace earmark::server
