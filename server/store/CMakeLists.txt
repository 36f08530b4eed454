earmark_library(store
  SOURCES sqlite.cc sqlite_store.cc
  USES earmark::base earmark::format_protos
  PRIVATE_USES SQLite3::SQLite3)
