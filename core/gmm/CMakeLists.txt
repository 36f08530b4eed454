earmark_library(gmm
  SOURCES estimator.cc gmm.cc posteriors.cc
  USES earmark::math
  PRIVATE_USES earmark::base PkgConfig::Highway)
