earmark_test(client
  SOURCES inputs_test.cc
  USES earmark::client_cli)
