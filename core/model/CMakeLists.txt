earmark_library(model
  SOURCES envelope.cc extractor.cc extractor_file.cc model.cc model_file.cc noise_file.cc tensors.cc
  USES earmark::format_protos earmark::ivector earmark::kaldi earmark::noise earmark::scoring
  PRIVATE_USES absl::strings)
