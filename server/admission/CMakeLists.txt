earmark_library(admission
  SOURCES open_calls.cc worker_pool.cc
  USES Threads::Threads)
