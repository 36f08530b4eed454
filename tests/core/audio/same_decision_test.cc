// One recording, sent as people really send it, through the engine and the shipped models.
#include <format>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/engine.h"
#include "tests/core/audio/writers.h"
#include "tests/support/sounds.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

// How far a score may move.
constexpr double kLossless = 0.25;
constexpr double kLossy = 2.5;

std::string Sox(std::string_view arguments) {
  return std::format("sox -V1 -R -t wav in {}", arguments);
}
std::string Ffmpeg(std::string_view arguments) {
  return std::format("ffmpeg -v error -nostdin -i in {}", arguments);
}

class SameDecisionTest : public testing::Test {
 protected:
  // June is still accepted and Carlo rejected, by `model`, with about the original's score.
  void Expect(const std::string& model, double tolerance, const EncodedAudio& encoded) const {
    for (const auto& [claim, decision] :
         {std::pair(&june_, Decision::kAccept), {&carlo_, Decision::kReject}}) {
      ASSERT_OK_AND_ASSIGN(const Verdict verdict, engine_.Verify(*claim, encoded));
      EXPECT_EQ(verdict.decision, decision) << verdict.reason;
      EXPECT_EQ(verdict.model, model);
      if (decision == Decision::kReject) continue;
      EXPECT_NEAR(verdict.score, engine_.Verify(*claim, original_, {.model = model})->score,
                  tolerance);
    }
  }

  void Expect(const std::string& model, double tolerance,
              const std::vector<std::string>& commands) const {
    for (const std::string& command : commands) {
      SCOPED_TRACE(command);
      Expect(model, tolerance, {.bytes = WrittenBy(command, probe_)});
    }
  }

  const Engine engine_ = Engine::Load(EARMARK_MODELS).value();
  const v1::Voiceprint june_ = Extract(Speech(Voice::kJune, 25));
  const v1::Voiceprint carlo_ = Extract(Speech(Voice::kCarlo, 25));
  // With a floor of noise, as any microphone has.
  const Audio probe_ = InHiss(Speech(Voice::kJune, 8, 1), 35);
  const v1::Voiceprint original_ = Extract(probe_);

 private:
  [[nodiscard]] v1::Voiceprint Extract(const Audio& audio) const {
    return engine_.Extract(audio).value();
  }
};

TEST_F(SameDecisionTest, InEveryLosslessContainerAndAtEveryRate) {
  Expect("wideband", kLossless,
         {Sox("-b 24 -t wav out"), Sox("-b 32 -t wav out"), Sox("-e float -t wav out"),
          Sox("-B -t wav out"), Sox("-t flac out"), Sox("-t aiff out"), Sox("-t au out"),
          Sox("-t sph out"), Ffmpeg("-f caf out"), Ffmpeg("-metadata title=Hello -f wav -"),
          Sox("-r 22050 -t wav out"), Sox("-r 44100 -t wav out"), Sox("-r 192000 -t wav out")});
  Expect("wideband", kLossless,
         {.bytes = WrittenBy(Sox("-r 48000 -t s16 out"), probe_),
          .raw = {{RawFormat::Encoding::kPcmS16Le, 48'000}}});
  Expect("narrowband", kLossless, {Sox("-r 8000 -t wav out"), Sox("-r 11025 -t wav out")});
}

TEST_F(SameDecisionTest, InEveryLossyCodec) {
  Expect("wideband", kLossy,
         {Sox("-D -b 8 -t wav out"), Ffmpeg("-c:a g722 -f wav out"), Ffmpeg("-ar 44100 -f mp3 out"),
          Ffmpeg("-ar 48000 -f ipod out"), Ffmpeg("-f ogg out"), Ffmpeg("-f opus out"),
          Ffmpeg("-f webm -")});
  Expect("narrowband", kLossy,
         {Sox("-r 8000 -e u-law -t wav out"), Sox("-r 8000 -e a-law -t wav out"),
          Sox("-r 8000 -e u-law -t sph out"), Sox("-r 8000 -C 7 -t amr-nb out"),
          Ffmpeg("-b:a 24k -f mp3 out")});
}

TEST_F(SameDecisionTest, AfterEveryMishap) {
  Expect("wideband", kLossless,
         {Sox("-e float -t wav out vol -60dB"), Sox("-t wav out vol 0.5 dcshift 0.3 rate 48k"),
          Sox("-t wav out pad 60 rate 44100"), Sox("-t wav out remix 0 1"),
          Sox("-t wav out remix 1 1i")});
  Expect("wideband", kLossy,
         {Sox("-t wav out vol -40dB"), Ffmpeg("-af 'adelay=10000,pan=stereo|c1=c0' -f opus out")});
}

TEST_F(SameDecisionTest, WhenTelephoneAudioWasUpsampledWellOrBadly) {
  const auto call = [](std::string_view then) {
    return Sox(std::format("-r 8000 -t wav - | {}", then));
  };
  Expect("narrowband", kLossy,
         {call("sox -V1 -R - -r 16000 -t wav out"), call("ffmpeg -v error -i - -f opus out"),
          call("sox -V1 -R - -r 16000 -t wav out upsample 2 fir 1 1"),
          call("sox -V1 -R - -r 16000 -t wav out upsample 2 fir 0.5 1 0.5"),
          call("sox -V1 -R - -r 48000 -t wav out vol 0.16 upsample 6 fir 1 2 3 4 5 6 5 4 3 2 1")});
}

TEST_F(SameDecisionTest, OnTheNamedSideOfACall) {
  const Audio other = Speech(Voice::kCarlo, 8, 1);
  std::vector<float> both;
  for (const auto [left, right] : std::views::zip(other.samples, probe_.samples)) {
    both.insert(both.end(), {left, right});
  }
  EncodedAudio call{
      .bytes = {reinterpret_cast<const char*>(both.data()), both.size() * sizeof(float)},
      .raw = {{RawFormat::Encoding::kPcmF32Le, probe_.sample_rate_hz, 2}}};
  EXPECT_THAT(engine_.Verify(june_, call), HasReason(kChannelsDiffer));
  call.channel = 2;
  Expect("wideband", 0, call);
}

TEST_F(SameDecisionTest, FromAFileAndFromItsSamples) {
  const std::string file = WrittenBy(Sox("-t wav out pad 1 rate 48k"), probe_);
  const Audio samples = Decode({.bytes = file}).value();
  EXPECT_EQ(engine_.Verify(june_, EncodedAudio{.bytes = file})->score,
            engine_.Verify(june_, samples)->score);
}

TEST_F(SameDecisionTest, AndClippingShowsAtAHighRateToo) {
  const auto clipping = [&](int rate) {
    const std::string file = WrittenBy(Sox(std::format("-t wav out rate {} vol 8", rate)), probe_);
    return engine_.Verify(june_, EncodedAudio{.bytes = file})->quality.clipping();
  };
  EXPECT_NEAR(clipping(48'000) / clipping(16'000), 1, 0.35);
}

}  // namespace
}  // namespace earmark
