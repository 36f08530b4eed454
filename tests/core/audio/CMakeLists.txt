earmark_test(audio
  SOURCES decode_test.cc same_decision_test.cc signal_test.cc
  USES earmark::engine earmark::test_support)
set_source_files_properties(same_decision_test.cc PROPERTIES
  COMPILE_DEFINITIONS EARMARK_MODELS="${PROJECT_SOURCE_DIR}/models")
