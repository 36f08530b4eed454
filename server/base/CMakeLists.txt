earmark_library(server_base
  SOURCES digest.cc listen_address.cc log.cc
  USES earmark::base
  PRIVATE_USES absl::strings nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog)
