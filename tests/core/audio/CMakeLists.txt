earmark_test(audio
  SOURCES decode_test.cc signal_test.cc
  USES earmark::audio earmark::test_support)
