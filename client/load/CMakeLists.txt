earmark_library(load
  SOURCES driver.cc latencies.cc load.cc summary.cc workload.cc
  USES earmark::client
  PRIVATE_USES Threads::Threads)
