#include "server/auth/tls_files.h"

#include <memory>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "core/base/files.h"

namespace earmark::server {
namespace {

absl::Status Check(bool passed, const std::string& path, std::string_view problem) {
  ERR_clear_error();
  return passed ? absl::OkStatus() : Error(kInvalidTlsFile, "{}: {}", path, problem);
}

absl::Status Validate(const TlsPaths& paths) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owner(SSL_CTX_new(TLS_server_method()),
                                                                SSL_CTX_free);
  SSL_CTX* const context = owner.get();
  // Otherwise an encrypted key would ask for its password on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });

  const std::string& chain = paths.certificate_chain;
  RETURN_IF_ERROR(Check(SSL_CTX_use_certificate_chain_file(context, chain.c_str()) == 1, chain,
                        "it is not a usable chain of PEM certificates"));
  RETURN_IF_ERROR(
      Check(X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context))) > 0, chain,
            "the certificate has expired"));
  const std::string& key = paths.private_key;
  RETURN_IF_ERROR(Check(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) == 1 &&
                            SSL_CTX_check_private_key(context) == 1,
                        key, "it is not the certificate's private key, as unencrypted PEM"));
  const std::string& authorities = paths.client_authorities;
  return Check(authorities.empty() || SSL_CTX_load_verify_file(context, authorities.c_str()) == 1,
               authorities, "it holds no PEM certificate");
}

}  // namespace

absl::StatusOr<TlsFiles> TlsFiles::Read(const TlsPaths& paths) {
  TlsFiles files;
  ASSIGN_OR_RETURN(files.certificate_chain, ReadFile(paths.certificate_chain));
  ASSIGN_OR_RETURN(files.private_key, ReadFile(paths.private_key));
  if (!paths.client_authorities.empty()) {
    ASSIGN_OR_RETURN(files.client_authorities, ReadFile(paths.client_authorities));
  }
  RETURN_IF_ERROR(Validate(paths));
  return files;
}

}  // namespace earmark::server
