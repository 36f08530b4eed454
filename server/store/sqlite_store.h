#pragma once

#include <filesystem>
#include <memory>

#include "server/store/store.h"

namespace earmark::server {

// The store in the SQLite file at `path`, which is created with its folders if need be and can be
// read by its owner alone. A file of another program or of a later Earmark is refused untouched.
absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::filesystem::path& path);

}  // namespace earmark::server
