earmark_library(test_processes
  SOURCES postgres.cc process.cc
  USES earmark::test_support)
execute_process(COMMAND pg_config --bindir
  OUTPUT_VARIABLE postgres_bin OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_source_files_properties(postgres.cc PROPERTIES
  COMPILE_DEFINITIONS EARMARK_POSTGRES_BIN="${postgres_bin}")

earmark_test(end_to_end
  SOURCES api_test.cc bad_input_test.cc command_test.cc fixture.cc learn_noise_test.cc
          noise_test.cc security_test.cc server_test.cc speakers_test.cc stream_test.cc
  USES earmark::api_grpc earmark::client earmark::test_processes earmark::training
       absl::synchronization)
add_dependencies(end_to_end_test earmark earmark-model earmark-server)
target_compile_definitions(end_to_end_test PRIVATE
  EARMARK_CLIENT="$<TARGET_FILE:earmark>"
  EARMARK_MODEL_TOOL="$<TARGET_FILE:earmark-model>"
  EARMARK_SERVER="$<TARGET_FILE:earmark-server>"
  EARMARK_MODELS="${PROJECT_SOURCE_DIR}/models")
