earmark_library(identification
  SOURCES data_sets.cc identifier.cc recording.cc speaker_model.cc
  USES earmark::audio earmark::base earmark::data earmark::gmm
  PRIVATE_USES earmark::features earmark::noise)
