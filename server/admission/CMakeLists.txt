earmark_library(admission
  SOURCES worker_pool.cc
  USES Threads::Threads)
