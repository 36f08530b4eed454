earmark_test(data
  SOURCES data_test.cc vector_file_test.cc
  USES earmark::data earmark::test_support)
