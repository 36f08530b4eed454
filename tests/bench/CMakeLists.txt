find_package(benchmark CONFIG REQUIRED)

add_executable(earmark-bench bench.cc)
target_link_libraries(earmark-bench PRIVATE earmark::training earmark::test_support benchmark::benchmark)

add_executable(earmark-bench-fit fit_extractor.cc)
target_link_libraries(earmark-bench-fit PRIVATE earmark::training)
