#pragma once

#include <string>

#include "core/base/status.h"

namespace earmark::server {

inline constexpr Reason kInvalidTlsFile{absl::StatusCode::kInvalidArgument, "INVALID_TLS_FILE"};

struct TlsPaths {
  std::string certificate_chain;
  std::string private_key;
  // Empty if clients show no certificates.
  std::string client_authorities;
};

// The PEM text of those files.
struct TlsFiles {
  // gRPC would take any text, and fail every handshake with it. This checks that the key is the
  // certificate's, and that the certificate has not expired.
  static absl::StatusOr<TlsFiles> Read(const TlsPaths& paths);

  std::string certificate_chain;
  std::string private_key;
  std::string client_authorities;
};

}  // namespace earmark::server
