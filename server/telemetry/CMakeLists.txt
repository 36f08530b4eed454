earmark_library(telemetry
  SOURCES call_record.cc metrics.cc
  USES earmark::admission earmark::engine earmark::server_base
  PRIVATE_USES PkgConfig::Prometheus)
