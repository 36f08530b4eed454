earmark_library(data
  SOURCES command.cc data_set.cc kaldi_reader.cc list_file.cc sexes.cc trial_set.cc trials.cc vector_file.cc
  USES earmark::audio earmark::base
  PRIVATE_USES absl::strings)
