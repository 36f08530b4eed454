find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# earmark_test(<name> SOURCES <file>... USES <target>...) declares the test program of one folder.
function(earmark_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  # Test code is not worth optimising, and builds in half the time without.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name})
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(end_to_end)
add_subdirectory(fuzz)
add_subdirectory(python)
add_subdirectory(bench)
