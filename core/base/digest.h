#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace earmark {

// The 32 bytes of a SHA-256.
[[nodiscard]] std::string Digest(std::string_view bytes);

// Twice as many digits as bytes, from a generator that is fit for keys.
[[nodiscard]] std::string RandomHex(std::size_t bytes);

}  // namespace earmark
