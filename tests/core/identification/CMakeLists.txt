earmark_test(identification
  SOURCES identification_test.cc
  USES earmark::identification earmark::test_support)
