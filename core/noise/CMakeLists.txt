earmark_library(noise
  SOURCES compensation.cc database.cc pmc.cc
  USES earmark::base earmark::features earmark::gmm)
