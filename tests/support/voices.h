// Real speech for tests, from Debian's asterisk-core-sounds-*-g722 packages.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

#include "core/audio/audio.h"

namespace earmark {

// Allison recorded both the English and the Spanish prompts. Carlo is the one man.
enum class Voice : std::uint8_t { kAllison, kAllisonInSpanish, kJune, kCarlo, kRussian };

inline constexpr std::array kDistinctVoices{Voice::kAllison, Voice::kJune, Voice::kCarlo,
                                            Voice::kRussian};
inline constexpr int kTakes = 12;

// Exactly `seconds` of joined prompts at 16 kHz, the same on every call. Takes 0 ... kTakes - 1
// share no prompt, and a take repeats itself after a minute or so. Throws without the packages.
[[nodiscard]] Audio Speech(Voice voice, double seconds, int take = 0);

// One prompt, by its path below /usr/share/asterisk/sounds.
[[nodiscard]] Audio Prompt(const std::filesystem::path& file);

}  // namespace earmark
