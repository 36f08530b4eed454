// The experiments of Ben Kheder, Matrouf, Ajili and Bonastre, "Iterative Bayesian and MMSE-based
// noise compensation techniques for speaker recognition in the i-vector space" (2016), on other
// speech and noise. As there, each noise model is fitted on the very noise and SNR that it meets,
// the back end knows only clean speech, and there is no PMC, quality gate or calibration.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <string_view>

#include "core/base/status.h"
#include "core/noise/method.h"

namespace earmark {

struct Model;

namespace papers {

struct System {
  std::string_view name;
  Method method = Method::kNone;
  int iterations = 1;
  // Whether its back end was trained on noisy speech too.
  bool multi_style = false;
};

// The paper's five, and the rival that it cites.
inline constexpr auto kSystems = std::to_array<System>({
    {"none"},
    {"Kabsch", Method::kKabsch},
    {"I-MAP", Method::kImap},
    {"both", Method::kImapKabsch},
    {"both, twice", Method::kImapKabsch, 2},
    {.name = "noisy back end", .multi_style = true},
});
inline constexpr std::size_t kPublishedSystems = 5;

struct StandIn {
  std::string_view name;  // In the paper.
  std::string_view file;
};

inline constexpr auto kNoises = std::to_array<StandIn>({
    {"air cooling", "noise/test/fan-server.opus"},
    {"car", "noise/test/car-engine-inside.opus"},
    {"crowd", "noise/test/crowd-bar-belgrade.opus"},
});
inline constexpr std::array kSnrsDb{0.0, 5.0, 10.0, 15.0};
inline constexpr auto kSexes = std::to_array<std::string_view>({"male", "female"});

// Noise after noise, each at every SNR.
inline constexpr std::size_t kConditions = kNoises.size() * kSnrsDb.size();

// Equal error rates in percent, by sex and system.
using Eers = std::array<std::array<double, kSystems.size()>, kSexes.size()>;

struct VerificationTables {
  Eers clean;
  std::array<Eers, kConditions> clean_enrolment;  // Tables 1 and 2.
  std::array<Eers, kConditions> noisy_enrolment;  // Tables 3 and 4.
  Eers heterogeneous;                             // Table 5.
};

// The paper's own figures. A system that it does not measure has 0.
[[nodiscard]] VerificationTables PublishedVerification();

// `recipe` is the one that `model` was trained by; its paths and kNoises' are relative to `shared`.
absl::StatusOr<VerificationTables> RunVerification(const Model& model,
                                                   const std::filesystem::path& recipe,
                                                   const std::filesystem::path& shared);

}  // namespace papers
}  // namespace earmark
