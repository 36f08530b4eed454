earmark_library(service
  SOURCES messages.cc service.cc
  USES earmark::api_protos earmark::engine earmark::noise_catalog earmark::store)
target_compile_definitions(earmark_service PRIVATE EARMARK_VERSION="${PROJECT_VERSION}")
