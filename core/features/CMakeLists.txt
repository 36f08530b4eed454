earmark_library(features
  SOURCES cepstra.cc digital_silence.cc levels.cc mel.cc partials.cc speech_detector.cc tones.cc
  USES earmark::audio earmark::math)
