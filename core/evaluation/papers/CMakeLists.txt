earmark_library(papers
  SOURCES comparison.cc fitted.cc identification.cc published.cc verification.cc
  USES earmark::evaluation earmark::identification
  PRIVATE_USES earmark::training absl::strings)
