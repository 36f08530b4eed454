earmark_library(base
  SOURCES files.cc parallel.cc progress.cc random.cc status.cc
  USES absl::status absl::statusor
  PRIVATE_USES absl::cord absl::strings Threads::Threads)
