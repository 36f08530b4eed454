earmark_library(rpc
  SOURCES exchange.cc rpc_server.cc
  USES earmark::admission earmark::auth earmark::server_base earmark::telemetry
  PRIVATE_USES earmark::service absl::synchronization gRPC::grpc++ gRPC::grpc++_reflection)
