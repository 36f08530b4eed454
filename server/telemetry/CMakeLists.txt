earmark_library(telemetry
  SOURCES call_record.cc metrics.cc
  USES earmark::admission earmark::auth earmark::engine earmark::server_base earmark::service
  PRIVATE_USES PkgConfig::Prometheus)
