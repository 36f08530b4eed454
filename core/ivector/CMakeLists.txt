earmark_library(ivector
  SOURCES estimator.cc total_variability.cc
  USES earmark::base earmark::gmm)
