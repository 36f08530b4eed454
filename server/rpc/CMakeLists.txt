earmark_library(rpc
  SOURCES listen_address.cc log.cc rpc_server.cc
  USES earmark::admission earmark::base
  PRIVATE_USES earmark::api_grpc earmark::service absl::synchronization
               gRPC::grpc++_reflection spdlog::spdlog)
