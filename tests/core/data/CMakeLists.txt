earmark_test(data
  SOURCES data_test.cc
  USES earmark::data earmark::test_support)
