#include "tests/support/voices.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/audio/decode.h"
#include "core/base/files.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSounds = "/usr/share/asterisk/sounds";
constexpr RawFormat kG722{.encoding = RawFormat::Encoding::kG722, .sample_rate_hz = 16'000};

bool IsSpokenPrompt(const fs::path& path) {
  constexpr std::array kSounds{"beep", "tone", "monkeys", "confbridge-join", "confbridge-leave"};
  const std::string name = path.stem();
  return path.extension() == ".g722" &&
         std::ranges::none_of(kSounds, [&](const char* sound) { return name.contains(sound); });
}

std::vector<fs::path> Prompts(Voice voice) {
  constexpr std::array kFolders{"en_US_f_Allison", "es_MX_f_Allison", "fr_CA_f_June",
                                "it_IT_m_Carlo", "ru_RU_f_IvrvoiceRU"};
  std::vector<fs::path> prompts;
  for (const auto& entry :
       fs::directory_iterator(fs::path(kSounds) / kFolders.at(std::to_underlying(voice)))) {
    if (IsSpokenPrompt(entry) && entry.file_size() > 0) prompts.push_back(entry);
  }
  std::ranges::sort(prompts);
  return prompts;
}

}  // namespace

Audio Prompt(const fs::path& file) {
  const std::string bytes = ReadFile(kSounds / file).value();
  return Decode({.bytes = bytes, .raw = kG722}).value();
}

Audio Speech(Voice voice, double seconds, int take) {
  const auto prompts = Prompts(voice) | std::views::drop(take) | std::views::stride(kTakes) |
                       std::ranges::to<std::vector>();
  if (take >= kTakes || prompts.empty()) throw std::out_of_range("this voice has no such take");
  const std::size_t length = std::lround(seconds * kG722.sample_rate_hz);
  Audio speech{.sample_rate_hz = kG722.sample_rate_hz};
  for (std::size_t i = 0; speech.samples.size() < length; ++i) {
    speech.samples.append_range(Prompt(prompts[i % prompts.size()]).samples);
  }
  speech.samples.resize(length);
  return speech;
}

}  // namespace earmark
