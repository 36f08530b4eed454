// From a recording of a noise to a server that compensates it.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <numbers>

#include "core/audio/mix.h"
#include "core/audio/wav.h"
#include "core/model/model_file.h"
#include "core/training/augment.h"
#include "core/training/background.h"
#include "core/training/sounds.h"
#include "earmark/v1/earmark.pb.h"
#include "tests/end_to_end/fixture.h"
#include "tests/support/sounds.h"

namespace earmark {
namespace {

constexpr int kRateHz = 16'000;

// Unlike any noise that the shipped models know.
Audio Whine(double seconds) {
  return Synthesize(seconds, [](double time) {
    double sum = 0;
    for (const int hz : {170, 290, 410, 570, 730, 930, 1'570}) {
      sum += 0.1 * std::sin(2 * std::numbers::pi * hz * time);
    }
    return sum;
  });
}

Audio Noisy(const Audio& speech, const Audio& noise, double snr_db) {
  Random random(1);
  return MixNoise(speech, noise, snr_db, random);
}

// Prompts are trimmed, so they lack the pauses of a call. This has 0.6 s of pause in every 3 s.
Audio Talk(Voice voice, double seconds) {
  Audio talk = Speech(voice, seconds);
  for (std::size_t i = 0; i < talk.samples.size(); ++i) {
    if (i % (3UZ * kRateHz) < 6UZ * kRateHz / 10) talk.samples[i] = 0;
  }
  return talk;
}

// The mean power of what `audio` holds beside a tone of `hz`, relative to the tone's. The filter
// 1, -2 cos ω, 1 cancels the tone whatever its phase.
double BesideTone(const Audio& audio, double hz) {
  const auto samples = Vector::Map(audio.samples.data(), std::ssize(audio.samples));
  const Index count = samples.size() - 2;
  const auto twice_cosine = static_cast<float>(2 * std::cos(2 * std::numbers::pi * hz / kRateHz));
  return (samples.head(count) - twice_cosine * samples.segment(1, count) + samples.tail(count))
             .squaredNorm() /
         samples.squaredNorm();
}

class Backgrounds : public testing::Test {
 protected:
  Background Find(const Audio& recording, NoiseSource source = NoiseSource::kEither) const {
    return FindBackground(recording, source, models).value();
  }

  const std::vector<Model> models = LoadModels(EARMARK_MODELS).value();
};

TEST_F(Backgrounds, LeaveTheSpeakerOut) {
  constexpr double kHz = 3'003;
  for (const Voice voice : kDistinctVoices) {
    const Audio noisy = Noisy(Talk(voice, 30), Tone(kHz, 30), 10);
    const Background found = Find(noisy);
    EXPECT_EQ(found.source, NoiseSource::kPauses);
    EXPECT_GT(found.noise.seconds(), 3);
    EXPECT_LT(BesideTone(found.noise, kHz), 1e-3 * BesideTone(noisy, kHz));
  }
}

TEST_F(Backgrounds, HaveNoClickAtAJoinOrWhenLooped) {
  // Between two samples this hum moves by 2.4% of its amplitude at most.
  const Audio hum = Tone(61, 30.004);
  for (const Audio& recording : {hum, Noisy(Talk(Voice::kJune, 30), hum, 0)}) {
    std::vector<float> loop = Find(recording).noise.samples;
    loop.push_back(loop.at(0));
    const auto samples = Vector::Map(loop.data(), std::ssize(loop));
    const Index steps = samples.size() - 1;
    EXPECT_LT((samples.head(steps) - samples.tail(steps)).cwiseAbs().maxCoeff(),
              0.1 * samples.maxCoeff());
  }
}

TEST_F(Backgrounds, KeepACrowdWhole) {
  const TemporaryFolder folder;
  for (const Voice voice : kDistinctVoices) {
    folder.Write(std::format("{}/talk.wav", std::to_underlying(voice)),
                 EncodeWav(Speech(voice, 20)).value());
  }
  const Corpus talkers = Corpus::Load(ReadDataSet(folder.path()).value(),
                                      {.sample_rate_hz = kRateHz, .cut_seconds = 20}, Random(0))
                             .value();
  Random random(1);
  for (const int voices : {12, 24}) {
    const Audio crowd = Babble(talkers, voices, random);
    const Background found = Find(crowd);
    EXPECT_EQ(found.source, NoiseSource::kAmbient) << voices;
    EXPECT_NEAR(found.noise.seconds(), crowd.seconds(), 0.1);
    EXPECT_EQ(Find(Noisy(Speech(Voice::kCarlo, 30, 1), crowd, 10)).source, NoiseSource::kPauses);
  }
}

class LearnNoise : public EndToEnd {
 protected:
  Outcome Learn(const Audio& noise, const Words& flags = {}) const {
    Words command{EARMARK_MODEL_TOOL,
                  "learn-noise",
                  File("noise.wav", EncodeWav(noise).value()),
                  "--speech",
                  speech,
                  "--output",
                  output};
    command.append_range(flags);
    return Process(command).Wait();
  }

  // Speed and colour make many speakers of a few.
  void WriteSpeech(int cuts) const {
    constexpr double kCutSeconds = 3;
    Random random(1);
    std::vector<Audio> talks;
    talks.reserve(kDistinctVoices.size());
    for (const Voice voice : kDistinctVoices) talks.push_back(Speech(voice, 60, 5));
    for (int i = 0; i < cuts; ++i) {
      const Audio cut = RandomExcerpt(random.Pick(talks), kCutSeconds, random);
      const double speed = 0.7 + 0.05 * static_cast<double>(random.Below(15));
      File(std::format("speech/{}/cut.wav", i),
           EncodeWav(Colour(ChangeSpeed(cut, speed), 6, random)).value());
    }
  }

  const std::string speech = folder.path() / "speech";
  const std::string output = folder.path() / "whine.noise";
};

TEST_F(LearnNoise, TeachesTheServerANoiseFromThePausesOfSpeech) {
  const auto info = FromJson<v1::ServerInfo>(Earmark({"info", "--json"}));
  WriteSpeech(2 * std::max(info.models(0).dimension(), info.models(1).dimension()) + 50);
  ASSERT_THAT(Learn(Noisy(Talk(Voice::kRussian, 30), Whine(30), 10), {"--snr", "5"}),
              Exits(kSuccess, "from the pauses"));

  EnrollAllison();
  const auto verify = [&](Voice voice, const Words& flags) {
    const Audio probe = Noisy(Speech(voice, 5, 1), Whine(5), 5);
    Words command{"verify", "allison", File("probe.wav", EncodeWav(probe).value()), "--json"};
    command.append_range(flags);
    return FromJson<v1::Verdict>(Earmark(command));
  };
  ASSERT_THAT(Earmark({"noise", "add", output}), Exits(kSuccess, "wideband, narrowband; at 5 dB"));
  for (const char* model : {"wideband", "narrowband"}) {
    for (const char* method : {"imap-kabsch", "pmc-imap-kabsch"}) {
      SCOPED_TRACE(std::format("{} {}", model, method));
      const Words flags{"--model", model, "--compensation", method};
      const v1::Verdict verdict = verify(Voice::kAllison, flags);
      EXPECT_EQ(verify(Voice::kCarlo, flags).decision(), v1::Verdict::REJECT);
      // After PMC so little of a steady whine is left that the vector may pass for clean.
      if (!std::string_view(method).starts_with("pmc")) {
        EXPECT_EQ(verdict.compensation().noise_model(), "whine");
      }
      EXPECT_EQ(verdict.decision(), v1::Verdict::ACCEPT);
    }
  }
}

TEST_F(LearnNoise, SaysWhatItLacks) {
  WriteSpeech(3);
  const Audio silence{.samples = std::vector<float>(kRateHz), .sample_rate_hz = kRateHz};
  const Audio talk = Noisy(Speech(Voice::kJune, 5), Whine(5), 10);
  EXPECT_THAT(Learn(silence), Exits(kFailed, "noise.wav: the recording is silent"));
  EXPECT_THAT(Learn(Whine(1)), Exits(kFailed, "there is 1.0 s of noise"));
  EXPECT_THAT(Learn(talk), Exits(kFailed, "with nobody speaking"));
  EXPECT_THAT(Learn(talk, {"--source", "ambient"}), Exits(kFailed, "5.0 s of ambient noise"));
  EXPECT_THAT(Learn(Whine(5), {"--source", "pauses"}), Exits(kFailed, "from the pauses"));
  EXPECT_THAT(Learn(Whine(5)), Exits(kFailed, "cuts of clean speech"));
  EXPECT_THAT(Learn(Whine(5), {"--snr", "0,nan"}), Exits(kFailed, "--snr"));
  EXPECT_THAT(Learn(Whine(5), {"--name", "my noise"}), Exits(kFailed, "--name"));
  EXPECT_FALSE(std::filesystem::exists(output));
}

}  // namespace
}  // namespace earmark
