earmark_test(server
  SOURCES access_test.cc admission_test.cc service_test.cc store_test.cc
  USES earmark::admission earmark::auth earmark::service earmark::test_processes)
target_compile_definitions(server_test PRIVATE EARMARK_MODELS="${PROJECT_SOURCE_DIR}/models")
