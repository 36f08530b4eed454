#pragma once

#include <memory>
#include <string>

#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include "server/auth/tls_files.h"
#include "server/base/replaceable.h"

namespace earmark::server {

// TLS that takes up new files at the next handshake. gRPC's C++ API can only watch the files
// themselves, and would serve whatever was put there. For one port; it must outlive the server.
class ReloadingTlsCredentials final : public grpc::ServerCredentials {
 public:
  explicit ReloadingTlsCredentials(const Replaceable<const TlsFiles>& files) : files_(files) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    // A client without a certificate may still have a key.
    const auto request = files_.Get()->client_authorities.empty()
                             ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                             : GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY;
    grpc_server_credentials* const credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(request, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // gRPC calls it before each handshake, under a lock.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* opaque, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadingTlsCredentials*>(opaque);
    const std::shared_ptr<const TlsFiles> files = self.files_.Get();
    if (files == self.served_) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    self.served_ = files;
    const grpc_ssl_pem_key_cert_pair pair{.private_key = files->private_key.c_str(),
                                          .cert_chain = files->certificate_chain.c_str()};
    // gRPC aborts without authorities, even where it asks no client for a certificate.
    const std::string& authorities =
        files->client_authorities.empty() ? files->certificate_chain : files->client_authorities;
    *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Replaceable<const TlsFiles>& files_;
  std::shared_ptr<const TlsFiles> served_;
};

}  // namespace earmark::server
