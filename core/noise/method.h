#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace earmark {

// The ways to compensate noise. PMC adapts the UBM before extraction, so it needs audio; I-MAP
// and Kabsch move the vector afterwards.
enum class Method : std::uint8_t { kNone, kKabsch, kImap, kImapKabsch, kPmc, kPmcImapKabsch };

inline constexpr Method kDefaultMethod = Method::kPmcImapKabsch;
inline constexpr int kMaxIterations = 8;

inline constexpr auto kMethodNames = std::to_array<std::pair<std::string_view, Method>>({
    {"none", Method::kNone},
    {"kabsch", Method::kKabsch},
    {"imap", Method::kImap},
    {"imap-kabsch", Method::kImapKabsch},
    {"pmc", Method::kPmc},
    {"pmc-imap-kabsch", Method::kPmcImapKabsch},
});

constexpr std::string_view NameOf(Method method) {
  return kMethodNames.at(std::to_underlying(method)).first;
}

constexpr bool UsesPmc(Method method) {
  return method == Method::kPmc || method == Method::kPmcImapKabsch;
}

// The part of `method` that acts on vectors.
constexpr Method WithoutPmc(Method method) {
  if (method == Method::kPmc) return Method::kNone;
  return method == Method::kPmcImapKabsch ? Method::kImapKabsch : method;
}

constexpr bool UsesImap(Method method) {
  return method == Method::kImap || WithoutPmc(method) == Method::kImapKabsch;
}

constexpr bool UsesKabsch(Method method) {
  return method == Method::kKabsch || WithoutPmc(method) == Method::kImapKabsch;
}

}  // namespace earmark
