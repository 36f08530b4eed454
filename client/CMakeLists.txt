earmark_library(client
  SOURCES client.cc
  USES earmark::api_protos absl::status
  PRIVATE_USES earmark::api_grpc absl::strings absl::synchronization)

add_subdirectory(cli)
add_subdirectory(load)
