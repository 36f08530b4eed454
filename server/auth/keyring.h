// The file that says who may call. docs/security.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "server/auth/caller.h"

namespace earmark::server {

inline constexpr Reason kInvalidKeyFile{absl::StatusCode::kInvalidArgument, "INVALID_KEY_FILE"};
inline constexpr Reason kUnknownCaller{absl::StatusCode::kUnauthenticated, "UNKNOWN_CALLER"};

// What a caller shows.
struct Credentials {
  // The value of the metadata "authorization".
  std::string_view authorization;
  // Those in a client certificate that TLS has verified.
  std::vector<std::string> certified_names;
};

absl::StatusOr<Role> ParseRole(std::string_view name);

// Immutable.
class Keyring {
 public:
  static absl::StatusOr<Keyring> Read(const std::filesystem::path& file);

  // Adds a line to the file, which is created if need be, and returns the new key. Only its digest
  // is kept.
  static absl::StatusOr<std::string> AddKey(const std::filesystem::path& file,
                                            const Caller& caller);

  // A key counts before a certificate. The time taken says nothing of any key.
  [[nodiscard]] absl::StatusOr<Caller> Authenticate(const Credentials& credentials) const;

 private:
  // One of `digest` and `certified_name` is set.
  struct Entry {
    Caller caller;
    std::string digest;
    std::string certified_name;
  };

  absl::Status AddLine(std::string_view line);
  [[nodiscard]] absl::StatusOr<Caller> HolderOfKey(std::string_view authorization) const;

  std::vector<Entry> entries_;
};

}  // namespace earmark::server
