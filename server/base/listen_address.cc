#include "server/base/listen_address.h"

#include <charconv>

#include <arpa/inet.h>

namespace earmark::server {

absl::StatusOr<ListenAddress> ListenAddress::Parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && colon > 0) {
    ListenAddress address{.host = std::string(text.substr(0, colon))};
    const char* const end = text.data() + text.size();
    const auto [parsed_to, error] = std::from_chars(&text[colon] + 1, end, address.port);
    if (error == std::errc() && parsed_to == end) return address;
  }
  return Error(kInvalidOption, "{:?} must be HOST:PORT, such as 127.0.0.1:50051", text);
}

bool ListenAddress::IsLoopback() const {
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "[::1]";
}

std::string ListenAddress::ToString() const { return std::format("{}:{}", host, port); }

absl::Status CannotListen(const ListenAddress& address, std::string_view flag) {
  constexpr Reason kCannotListen{absl::StatusCode::kUnavailable, "CANNOT_LISTEN"};
  return Error(kCannotListen,
               "cannot listen on {}; if another server has that port, choose one with {}",
               address.ToString(), flag);
}

}  // namespace earmark::server
