earmark_library(noise_catalog
  SOURCES catalog.cc vetting.cc
  USES earmark::api_protos earmark::engine earmark::server_base earmark::store)
