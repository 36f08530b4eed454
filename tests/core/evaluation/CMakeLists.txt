earmark_test(evaluation
  SOURCES evaluation_test.cc metrics_test.cc papers_test.cc
  USES earmark::evaluation earmark::papers earmark::test_support)
target_compile_definitions(evaluation_test PRIVATE EARMARK_MODELS="${PROJECT_SOURCE_DIR}/models")
