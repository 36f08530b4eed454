earmark_library(client
  SOURCES client.cc
  USES earmark::api_protos absl::status
  PRIVATE_USES earmark::api_grpc absl::synchronization)

add_subdirectory(cli)
