#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace earmark::server {

// Each may do all that those before it may.
enum class Role : std::uint8_t { kVerify, kEnroll, kAdmin };

inline constexpr auto kRoleNames = std::to_array<std::string_view>({"verify", "enroll", "admin"});

constexpr std::string_view NameOf(Role role) { return kRoleNames.at(std::to_underlying(role)); }

inline constexpr std::string_view kDefaultTenant = "default";

// Whom a key or a client certificate stands for.
struct Caller {
  std::string name;
  std::string tenant;
  Role role = Role::kVerify;

  // Everyone, on a server without keys.
  static Caller Anonymous() {
    return {.name = "anonymous", .tenant = std::string(kDefaultTenant), .role = Role::kAdmin};
  }
};

}  // namespace earmark::server
