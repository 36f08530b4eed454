earmark_library(store
  SOURCES database.cc noise_table.cc open.cc postgres.cc schema.cc speaker_table.cc sqlite.cc
          tenant.cc
  USES earmark::base earmark::format_protos
  PRIVATE_USES earmark::server_base absl::strings PostgreSQL::PostgreSQL
               SQLite3::SQLite3)
