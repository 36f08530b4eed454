// Audio files. FFmpeg reads most of each, but WAV, Ogg and ID3 are also read here.
#include <format>

#include "core/audio/decode.h"
#include "tests/core/audio/writers.h"
#include "tests/fuzz/target.h"
#include "tests/support/voices.h"

namespace earmark::fuzz {
namespace {

absl::Status Run(std::string_view bytes) {
  constexpr int kRate = 16'000;
  ASSIGN_OR_RETURN(const Audio audio, Decode({.bytes = bytes}, {.max_seconds = 2}, kRate));
  Require(!audio.samples.empty() && audio.sample_rate_hz <= kRate && audio.seconds() < 3);
  return absl::OkStatus();
}

}  // namespace

Target MakeTarget() {
  Target target{.run = Run};
  for (const char* output :
       {"-ac 2 -f wav", "-rf64 always -c:a pcm_s32le -f wav", "-ar 8000 -c:a libgsm_ms -f wav",
        "-f flac", "-f mp3", "-f adts", "-f ipod", "-f opus", "-f webm", "-f aiff", "-f caf"}) {
    target.seeds.push_back(
        WrittenByFfmpeg(std::format("-i in {} out", output), Speech(Voice::kJune, 0.2)));
  }
  return target;
}

}  // namespace earmark::fuzz
