#include "server/auth/keyring.h"

#include <algorithm>
#include <cerrno>
#include <ranges>
#include <system_error>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/checks.h"
#include "core/base/digest.h"
#include "core/base/files.h"

namespace earmark::server {
namespace {

// A key is 256 random bits, which no one can search, so a slow or salted hash would add nothing.
constexpr std::size_t kKeyBytes = 32;
constexpr std::size_t kDigestDigits = 64;

absl::Status CannotWrite(const std::filesystem::path& file) {
  return Error(kFileError, "cannot write {}: {}", file.string(),
               std::generic_category().message(errno));
}

absl::Status CheckNames(const Caller& caller) {
  RETURN_IF_ERROR(CheckName(kInvalidKeyFile, "the name", caller.name));
  return CheckName(kInvalidKeyFile, "the tenant", caller.tenant);
}

}  // namespace

absl::StatusOr<Role> ParseRole(std::string_view name) {
  const auto* found = std::ranges::find(kRoleNames, absl::AsciiStrToLower(std::string(name)));
  if (found != kRoleNames.end()) return static_cast<Role>(found - kRoleNames.begin());
  return Error(kInvalidKeyFile, "the role is {:.16?}, and must be one of {:n}", name, kRoleNames);
}

absl::StatusOr<Keyring> Keyring::Read(const std::filesystem::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  Keyring keyring;
  for (const auto [index, characters] : text | std::views::split('\n') | std::views::enumerate) {
    const std::string_view line(characters);
    RETURN_IF_ERROR(InContext(std::format("{}, line {}", file.string(), index + 1),
                              keyring.AddLine(line.substr(0, line.find('#')))));
  }
  return keyring;
}

absl::StatusOr<std::string> Keyring::AddKey(const std::filesystem::path& file,
                                            const Caller& caller) {
  RETURN_IF_ERROR(CheckNames(caller));
  const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return CannotWrite(file);
  const absl::Cleanup close_file = [&] { close(descriptor); };
  if (flock(descriptor, LOCK_EX) != 0) return CannotWrite(file);

  std::string key = "earmark_" + RandomHex(kKeyBytes);
  std::string line = std::format("{} {} {} sha256:{}\n", caller.name, caller.tenant,
                                 NameOf(caller.role), absl::BytesToHexString(Digest(key)));
  ASSIGN_OR_RETURN(Keyring keyring, Read(file));
  RETURN_IF_ERROR(InContext(file.string(), keyring.AddLine(line)));
  ASSIGN_OR_RETURN(const std::string before, ReadFile(file));
  if (!before.empty() && !before.ends_with('\n')) line.insert(0, "\n");
  if (write(descriptor, line.data(), line.size()) == std::ssize(line) && fsync(descriptor) == 0) {
    return key;
  }
  absl::Status failure = CannotWrite(file);
  std::ignore = ftruncate(descriptor, std::ssize(before));  // Half a line would spoil the file.
  return failure;
}

absl::StatusOr<Caller> Keyring::Authenticate(const Credentials& credentials) const {
  if (!credentials.authorization.empty()) return HolderOfKey(credentials.authorization);
  if (credentials.certified_names.empty()) {
    return Error(kUnknownCaller, "this server needs a key or a client certificate");
  }
  for (const Entry& entry : entries_) {
    if (entry.certified_name.empty()) continue;
    if (std::ranges::contains(credentials.certified_names, entry.certified_name)) {
      return entry.caller;
    }
  }
  return Error(kUnknownCaller, "the client certificate is for {:n}, whom this server does not know",
               credentials.certified_names);
}

absl::StatusOr<Caller> Keyring::HolderOfKey(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(std::string(authorization), std::string(kScheme))) {
    return Error(kUnknownCaller, R"(the metadata "authorization" must be "Bearer KEY")");
  }
  const std::string digest = Digest(authorization.substr(kScheme.size()));
  const Entry* holder = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.digest.empty()) continue;
    if (CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0) holder = &entry;
  }
  if (holder == nullptr) return Error(kUnknownCaller, "the key is not one of this server's");
  return holder->caller;
}

// No message quotes the last field, where someone may have pasted a key itself.
absl::Status Keyring::AddLine(std::string_view line) {
  const std::vector<std::string> fields =
      absl::StrSplit(std::string(line), absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  if (fields.empty()) return absl::OkStatus();
  if (fields.size() != 4) {
    return Error(kInvalidKeyFile, "it has {} fields, and must be NAME TENANT ROLE CREDENTIAL",
                 fields.size());
  }
  Entry entry{.caller = {.name = fields[0], .tenant = fields[1]}};
  RETURN_IF_ERROR(CheckNames(entry.caller));
  ASSIGN_OR_RETURN(entry.caller.role, ParseRole(fields[2]));

  const std::pair<std::string, std::string> credential =
      absl::StrSplit(fields[3], absl::MaxSplits(':', 1));
  const auto& [kind, value] = credential;
  if (absl::EqualsIgnoreCase(kind, "sha256") && value.size() == kDigestDigits &&
      std::ranges::all_of(value, absl::ascii_isxdigit)) {
    entry.digest = absl::HexStringToBytes(value);
  } else if (absl::EqualsIgnoreCase(kind, "certificate") && !value.empty()) {
    entry.certified_name = value;
  } else {
    return Error(kInvalidKeyFile,
                 "the credential must be sha256: and {} hexadecimal digits, or certificate:NAME",
                 kDigestDigits);
  }

  for (const Entry& earlier : entries_) {
    if (earlier.caller.name == entry.caller.name) {
      return Error(kInvalidKeyFile, "there is already a caller named {:?}", entry.caller.name);
    }
    if (earlier.digest == entry.digest && earlier.certified_name == entry.certified_name) {
      return Error(kInvalidKeyFile, "{:?} has the same credential", earlier.caller.name);
    }
  }
  entries_.push_back(std::move(entry));
  return absl::OkStatus();
}

}  // namespace earmark::server
