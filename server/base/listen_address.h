#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace earmark::server {

struct ListenAddress {
  // Reads HOST:PORT, where an IPv6 host stands in brackets.
  static absl::StatusOr<ListenAddress> Parse(std::string_view text);

  // Whether only this machine can connect. No name but "localhost" counts, since another may
  // resolve to anything.
  [[nodiscard]] bool IsLoopback() const;
  [[nodiscard]] std::string ToString() const;
  [[nodiscard]] ListenAddress WithPort(int chosen) const {
    return {.host = host, .port = static_cast<std::uint16_t>(chosen)};
  }

  std::string host;
  // 0 for any that is free.
  std::uint16_t port = 0;
};

// `flag` is the one that chooses the address.
[[nodiscard]] absl::Status CannotListen(const ListenAddress& address, std::string_view flag);

}  // namespace earmark::server
