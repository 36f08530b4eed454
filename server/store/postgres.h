#pragma once

#include <memory>
#include <string>

#include "server/store/database.h"

namespace earmark::server {

// `url` is libpq's, and so are the PG* variables and ~/.pgpass that may complete it.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url);

}  // namespace earmark::server
