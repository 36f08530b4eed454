#pragma once

#include <memory>
#include <string>

#include "server/store/database.h"

namespace earmark::server {

// The store in a SQLite file, or at a postgresql:// URL, brought up to this Earmark's schema.
absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location);

// The location as it may be shown: a URL can hold a password.
[[nodiscard]] std::string NameOfStore(const std::string& location);

}  // namespace earmark::server
