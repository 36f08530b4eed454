find_package(benchmark CONFIG REQUIRED)

add_executable(earmark-bench bench.cc)
target_link_libraries(earmark-bench PRIVATE
  earmark::engine earmark::test_support benchmark::benchmark_main)
