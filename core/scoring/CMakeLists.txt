earmark_library(scoring
  SOURCES backend.cc calibration.cc
  USES earmark::base earmark::math)
