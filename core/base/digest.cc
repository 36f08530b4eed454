#include "core/base/digest.h"

#include <cstdlib>

#include <absl/strings/escaping.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

namespace earmark {

std::string Digest(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

std::string RandomHex(std::size_t bytes) {
  std::string random(bytes, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(random.data()), static_cast<int>(bytes)) != 1) {
    std::abort();  // Better than a key that can be guessed.
  }
  return absl::BytesToHexString(random);
}

}  // namespace earmark
