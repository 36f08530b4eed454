earmark_test(client
  SOURCES inputs_test.cc
  USES earmark::client_cli)

earmark_test(load
  SOURCES load_test.cc
  USES earmark::load)
