earmark_test(base
  SOURCES base_test.cc
  USES earmark::test_support)
