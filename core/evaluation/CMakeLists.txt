earmark_library(evaluation
  SOURCES bootstrap.cc conditions.cc evaluation.cc labels.cc metrics.cc mixer.cc
          plot.cc report.cc summary.cc table.cc telephone.cc
  USES earmark::engine
  PRIVATE_USES earmark::evaluation_protos absl::strings)

add_subdirectory(papers)
