#pragma once

#include <filesystem>
#include <memory>

#include "server/store/database.h"

namespace earmark::server {

// The file is created with its folders if need be, and can be read by its owner alone.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::filesystem::path& path);

}  // namespace earmark::server
