earmark_test(server
  SOURCES listen_address_test.cc sqlite_store_test.cc worker_pool_test.cc
  USES earmark::admission earmark::rpc earmark::store earmark::test_support)
