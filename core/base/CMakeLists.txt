earmark_library(base
  SOURCES digest.cc files.cc journal.cc parallel.cc progress.cc random.cc stages.cc status.cc
  USES absl::status absl::statusor
  PRIVATE_USES absl::cord absl::strings OpenSSL::Crypto Threads::Threads)
