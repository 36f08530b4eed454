earmark_library(kaldi
  SOURCES files.cc front_end.cc mfcc.cc settings.cc
  USES earmark::audio earmark::format_protos earmark::ivector earmark::scoring
  PRIVATE_USES absl::strings earmark::data)
