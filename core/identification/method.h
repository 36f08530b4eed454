#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace earmark {

// How identification makes up for what differs between an enrolment and a test.
enum class IdentificationMethod : std::uint8_t {
  kNone,
  kCms,        // Each side's cepstral mean is subtracted.
  kAdditive,   // The test's noise is added to the enrolment.
  kChannel,    // Both, with the noise filtered from one microphone to the other.
  kSymmetric,  // The same, and the enrolment's noise is added to the test.
};

// The one method that assumes neither one microphone nor a quiet enrolment.
inline constexpr IdentificationMethod kDefaultIdentificationMethod =
    IdentificationMethod::kSymmetric;

inline constexpr auto kIdentificationMethodNames =
    std::to_array<std::pair<std::string_view, IdentificationMethod>>({
        {"none", IdentificationMethod::kNone},
        {"cms", IdentificationMethod::kCms},
        {"additive", IdentificationMethod::kAdditive},
        {"channel", IdentificationMethod::kChannel},
        {"symmetric", IdentificationMethod::kSymmetric},
    });

constexpr std::string_view NameOf(IdentificationMethod method) {
  return kIdentificationMethodNames.at(std::to_underlying(method)).first;
}

}  // namespace earmark
