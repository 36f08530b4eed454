earmark_library(scoring
  SOURCES backend.cc calibration.cc colour.cc
  USES earmark::base earmark::math)
