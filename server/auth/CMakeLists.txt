earmark_library(auth
  SOURCES keyring.cc tls_files.cc
  USES earmark::base
  PRIVATE_USES earmark::server_base absl::strings OpenSSL::SSL)
