earmark_library(features
  SOURCES cepstra.cc digital_silence.cc levels.cc mel.cc speech_detector.cc
  USES earmark::audio earmark::math)
