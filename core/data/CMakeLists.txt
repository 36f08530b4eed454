earmark_library(data
  SOURCES data_set.cc list_file.cc trial_set.cc trials.cc
  USES earmark::audio earmark::base
  PRIVATE_USES absl::strings)
