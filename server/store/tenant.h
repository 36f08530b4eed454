#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "server/store/database.h"

namespace earmark::server {

// One tenant's part of the store. Every table is reached through it, and none beyond it.
//
// A tenant's changes are made one after the other and numbered: those are its revisions. What a
// change creates keeps that number as its serial, so a serial is never given out twice.
struct Tenant {
  using NextRevision = std::function<std::int64_t()>;

  // The latest; 0 before any change.
  [[nodiscard]] absl::StatusOr<std::int64_t> Revision() const;

  // Runs `work` as the tenant's only writer. On success its changes outlive a loss of power; on
  // failure there are none.
  absl::Status Change(
      const std::function<absl::Status(Connection&, const NextRevision&)>& work) const;

  Database& database;
  std::string_view name;
};

}  // namespace earmark::server
