earmark_library(server_base
  SOURCES listen_address.cc log.cc
  USES earmark::base
  PRIVATE_USES absl::strings nlohmann_json::nlohmann_json spdlog::spdlog)
