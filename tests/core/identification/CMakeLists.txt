earmark_test(identification
  SOURCES identification_test.cc
  USES earmark::papers earmark::test_support)
