// The shipped models on real speech.
#include "core/engine/engine.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <set>
#include <vector>

#include "core/audio/resample.h"
#include "core/engine/reasons.h"
#include "core/engine/trial_list.h"
#include "core/training/augment.h"
#include "core/training/synthetic.h"
#include "tests/support/folders.h"
#include "tests/support/sounds.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

template <typename Change>
Audio Changed(Audio audio, Change change) {
  for (float& sample : audio.samples) sample = change(sample);
  return audio;
}

Audio Telephone(const Audio& audio) { return Resample(audio, 8'000); }

// Three plucked notes a second, in the range of a voice.
Audio Melody(double seconds) {
  return Synthesize(seconds, [](double time) {
    const int note = static_cast<int>(3 * time);
    const double hz = 147 * std::exp2(note * 7 % 12 / 12.0);
    double sum = 0;
    for (int partial = 1; partial <= 24; ++partial) {
      sum += std::sin(2 * std::numbers::pi * hz * partial * time) / partial;
    }
    return 0.3 * sum * std::exp(-3 * (3 * time - note));
  });
}

// The vector that was made under the widest model without PMC, with its conditions.
BareVector Bare(const v1::Voiceprint& voiceprint) {
  const v1::Recording& recording = voiceprint.recordings(0);
  const auto& values = recording.vectors(0).values();
  return {.values = {values.data(), static_cast<std::size_t>(values.size())},
          .speech_seconds = recording.quality().speech_seconds(),
          .snr_db = recording.quality().snr_db()};
}

class EngineTest : public testing::Test {
 protected:
  [[nodiscard]] v1::Voiceprint Enrol(const Audio& audio) const {
    return engine_.Extract(audio).value();
  }

  // Against June. The trial must not be inconclusive.
  [[nodiscard]] Verdict Judge(const Input& probe, const TrialOptions& options = {}) const {
    Verdict verdict = engine_.Verify(june_, probe, options).value();
    EXPECT_OK(verdict.reason);
    return verdict;
  }

  const Engine engine_ = Engine::Load(EARMARK_MODELS).value();
  const v1::Voiceprint june_ = Enrol(Speech(Voice::kJune, 25));
  const Audio quiet_ = Speech(Voice::kJune, 8, 1);
  const Audio noisy_ = InHiss(quiet_, 5);
  const Audio impostor_ = Speech(Voice::kCarlo, 8, 1);
};

// The threshold is set for impostors, and in noise that costs some true speakers. The three women
// are more alike than the voices that it was set on: see docs/accuracy.md.
TEST_F(EngineTest, AcceptsTrueSpeakersAndRejectsImpostorsInQuietAndInNoise) {
  constexpr int kProbes = 3;
  std::vector<v1::Voiceprint> enrolled;
  enrolled.reserve(kDistinctVoices.size());
  for (const Voice voice : kDistinctVoices) enrolled.push_back(Enrol(Speech(voice, 25)));
  for (const auto& [snr_db, fewest_accepted] : {std::pair(100, 12), {10, 8}}) {
    int accepted = 0;
    int let_in = 0;
    for (const auto [speaker, voice] : std::views::enumerate(kDistinctVoices)) {
      for (int take = 1; take <= kProbes; ++take) {
        SCOPED_TRACE(testing::Message() << speaker << ", take " << take << ", " << snr_db << " dB");
        const v1::Voiceprint probe = Enrol(InHiss(Speech(voice, 8, take), snr_db, take));
        const Verdict own = engine_.Verify(enrolled[speaker], probe).value();
        accepted += own.decision == Decision::kAccept ? 1 : 0;
        for (const auto [claimed, other] : std::views::enumerate(kDistinctVoices)) {
          if (other == voice) continue;
          const Verdict impostor = engine_.Verify(enrolled[claimed], probe).value();
          EXPECT_LT(impostor.score, own.score);
          if (impostor.decision == Decision::kReject) continue;
          EXPECT_TRUE(voice != Voice::kCarlo && other != Voice::kCarlo);
          ++let_in;
        }
      }
    }
    EXPECT_GE(accepted, fewest_accepted) << snr_db << " dB";
    EXPECT_LE(let_in, 3) << "of 36, at " << snr_db << " dB";
  }
}

TEST_F(EngineTest, GainAndOffsetChangeNoDecision) {
  for (const Audio& audio : {quiet_, noisy_, impostor_}) {
    const Verdict expected = Judge(audio);
    for (const auto& [gain, offset] : {std::pair(2.F, 0.F), {0.01F, 0.F}, {1.F, 0.2F}}) {
      const Audio changed = Changed(audio, [&](float x) { return gain * x + offset; });
      const Verdict verdict = Judge(changed);
      EXPECT_EQ(verdict.decision, expected.decision) << gain << " x + " << offset;
      EXPECT_NEAR(verdict.score, expected.score, offset == 0 ? 0.02 : 0.5);
    }
  }
}

TEST_F(EngineTest, DigitalSilenceAroundOrWithinNoisyAudioChangesNoScore) {
  const Verdict expected = Judge(noisy_);
  for (const std::size_t at : {0UZ, 50'001UZ, noisy_.samples.size()}) {
    Audio gapped = noisy_;
    gapped.samples.insert(gapped.samples.begin() + at, 48'017, 0.F);
    const Verdict verdict = Judge(gapped);
    EXPECT_EQ(verdict.score, expected.score) << at;
    EXPECT_EQ(verdict.quality.snr_db(), expected.quality.snr_db()) << at;
  }
}

TEST_F(EngineTest, AudioItsVoiceprintAndItsBareVectorAgree) {
  for (const Audio& audio : {quiet_, noisy_}) {
    const v1::Voiceprint voiceprint = Enrol(audio);
    v1::Voiceprint colourless = voiceprint;
    colourless.mutable_recordings(0)->mutable_vectors(0)->clear_spectrum();
    for (const auto& [name, method] : kMethodNames) {
      const Verdict heard = Judge(audio, {.method = method});
      const Verdict kept = Judge(voiceprint, {.method = method});
      EXPECT_EQ(kept.score, heard.score) << name;
      EXPECT_EQ(kept.threshold, heard.threshold) << name;
      if (UsesPmc(method)) continue;
      const Verdict bare = Judge(Bare(voiceprint), {.method = method});
      EXPECT_EQ(bare.score, heard.score) << name;
      EXPECT_EQ(bare.threshold, Judge(colourless, {.method = method}).threshold) << name;
    }
  }
}

// Their scores are high, and so it is the threshold that must keep them out.
TEST_F(EngineTest, ASharedColourStopsMostImpostorsThatAHarshDeviceLetsIn) {
  int accepted = 0;
  int accepted_unseen = 0;
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const Audio device = SyntheticDevice(16'000, random);
    const auto played = [&](Voice voice, int take) {
      const Audio once = Convolve(Speech(voice, 10, take), device.samples);
      const Audio twice = Telephone(Convolve(once, device.samples));
      return engine_.Extract(twice);
    };
    const absl::StatusOr<v1::Voiceprint> enrolled = played(Voice::kJune, 0);
    for (const Voice voice : {Voice::kAllison, Voice::kCarlo, Voice::kRussian}) {
      absl::StatusOr<v1::Voiceprint> probe = played(voice, 1);
      if (!enrolled.ok() || !probe.ok()) continue;
      const auto passes = [&] {
        return engine_.Verify(*enrolled, *probe)->decision == Decision::kAccept;
      };
      accepted += passes() ? 1 : 0;
      for (v1::RawVector& vector : *probe->mutable_recordings(0)->mutable_vectors())
        vector.clear_spectrum();
      accepted_unseen += passes() ? 1 : 0;
    }
  }
  EXPECT_LT(2 * accepted, accepted_unseen);
}

TEST_F(EngineTest, RefusesASpectrumThatNoModelMakes) {
  v1::Voiceprint damaged = june_;
  v1::RawVector& vector = *damaged.mutable_recordings(0)->mutable_vectors(0);
  vector.set_spectrum(0, NAN);
  EXPECT_THAT(engine_.Verify(damaged, quiet_), FailsWith(kInvalidVector, "spectrum"));
  vector.set_spectrum(0, 0);
  vector.add_spectrum(0);
  EXPECT_THAT(engine_.Verify(damaged, quiet_), FailsWith(kInvalidVector, "spectrum"));
}

TEST_F(EngineTest, ScoreIsSymmetric) {
  EXPECT_NEAR(engine_.Verify(noisy_, june_)->score, Judge(noisy_).score, 1e-4);
}

TEST_F(EngineTest, BareVectorIsCompensatedToo) {
  const v1::Voiceprint voiceprint = Enrol(noisy_);
  const BareVector vector{.values = Bare(voiceprint).values};
  const Verdict verdict = Judge(vector);
  EXPECT_EQ(verdict.compensation.method, Method::kImapKabsch);
  EXPECT_NE(verdict.compensation.noise_model, "");
  EXPECT_GT(verdict.score, Judge(vector, {.method = Method::kNone}).score);
}

TEST_F(EngineTest, MalformedVectorIsRefusedWithItsCause) {
  const std::vector<float> sound(std::from_range, Bare(june_).values);
  const auto verify = [&](const BareVector& vector) {
    return engine_.Verify(june_, vector).status();
  };
  EXPECT_THAT(verify({.values = std::span(sound).first(3)}), FailsWith(kInvalidVector, "3 values"));
  EXPECT_THAT(verify({.values = std::vector(sound.size(), 0.F)}), HasReason(kInvalidVector));
  EXPECT_THAT(verify({.values = sound, .snr_db = NAN}), FailsWith(kInvalidVector, "snr_db"));
  EXPECT_THAT(verify({.values = sound, .extractor_fingerprint = "0"}), HasReason(kOtherExtractor));
  for (const float bad : {NAN, INFINITY, 1e20F}) {
    std::vector values = sound;
    values.back() = bad;
    EXPECT_THAT(verify({.values = values}), HasReason(kInvalidVector)) << bad;
  }
  for (const float length : {1.F, 100.F}) {
    std::vector values = sound;
    auto rescaled = Vector::Map(values.data(), std::ssize(values));
    rescaled *= length / rescaled.norm();
    EXPECT_THAT(verify({.values = values}), FailsWith(kInvalidVector, "rescaled")) << length;
  }
}

TEST_F(EngineTest, AudioThatLacksTheTopOfTheWideBandUsesTheNarrowbandModel) {
  for (const int rate : {9'000, 10'000, 11'000}) {
    const Audio upsampled = Resample(Resample(quiet_, rate), 16'000);
    EXPECT_EQ(Judge(upsampled).model, "narrowband") << rate;
  }
}

TEST_F(EngineTest, TelephoneAudioUsesTheNarrowbandModelWhateverItsRate) {
  EXPECT_EQ(Judge(quiet_).model, "wideband");
  for (const int rate : {8'000, 16'000, 44'100}) {
    for (const Audio& audio : {quiet_, noisy_}) {
      const Audio call = Resample(Telephone(audio), rate);
      const Verdict verdict = Judge(call);
      EXPECT_EQ(verdict.model, "narrowband") << rate;
      EXPECT_EQ(verdict.decision, Decision::kAccept) << rate;
      EXPECT_THAT(engine_.Verify(june_, call, {.model = "wideband"})->reason,
                  HasReason(kNoSharedModel));
    }
  }
}

TEST_F(EngineTest, ClippingIsSeenAtTheFullScaleOfTheTelephone) {
  constexpr float kMuLawPeak = 32'124.F / 32'768;
  const Audio clipped = Changed(
      Telephone(quiet_), [&](float x) { return std::clamp(10 * x, -kMuLawPeak, kMuLawPeak); });
  EXPECT_GT(Judge(clipped).quality.clipping(), 0.05);
  EXPECT_EQ(Judge(quiet_).quality.clipping(), 0);
}

TEST_F(EngineTest, EachMethodAndIterationCountIsAppliedAndTellsVoicesApart) {
  const v1::Voiceprint genuine = Enrol(noisy_);
  const v1::Voiceprint other = Enrol(InHiss(impostor_, 5));
  std::set<double> scores;
  const auto check = [&](Method method, int iterations) {
    SCOPED_TRACE(testing::Message() << NameOf(method) << " x " << iterations);
    const TrialOptions options{.method = method, .iterations = iterations};
    const Verdict verdict = Judge(genuine, options);
    EXPECT_EQ(verdict.compensation.method, method);
    EXPECT_EQ(verdict.compensation.iterations,
              WithoutPmc(method) == Method::kNone ? 0 : iterations);
    EXPECT_GT(verdict.score, Judge(other, options).score);
    EXPECT_TRUE(scores.insert(verdict.score).second);
  };
  for (const Method method : kMethodNames | std::views::values) check(method, 1);
  for (const int iterations : {2, kMaxIterations}) check(kDefaultMethod, iterations);
  for (const int iterations : {0, kMaxIterations + 1}) {
    EXPECT_THAT(engine_.Verify(june_, genuine, {.iterations = iterations}).status(),
                FailsWith(kInvalidOption, "iterations"));
  }
}

TEST_F(EngineTest, AnAlarmBehindBothSidesLetsNoImpostorIn) {
  const Audio alarm = Synthesize(5, [](double time) {
    const auto beep = [&](double hz, double period) {
      return std::fmod(time, period) < period / 3 ? std::sin(2 * std::numbers::pi * hz * time) : 0;
    };
    return beep(2'400, 0.9) + beep(3'900, 0.37);
  });
  Random random(0);
  const auto heard = [&](const Audio& voice) {
    return Enrol(MixNoise(InHiss(voice, 20), alarm, 5, random));
  };
  const v1::Voiceprint enrolled = heard(Speech(Voice::kJune, 25));
  const v1::Voiceprint genuine = heard(quiet_);
  const v1::Voiceprint impostor = heard(impostor_);
  EXPECT_EQ(engine_.Verify(enrolled, genuine)->decision, Decision::kAccept);
  EXPECT_EQ(engine_.Verify(enrolled, impostor)->decision, Decision::kReject);
}

TEST_F(EngineTest, CleanSpeechIsLeftAlone) {
  EXPECT_EQ(Judge(quiet_).compensation.method, Method::kNone);
}

TEST_F(EngineTest, WhatIsNotEnoughSpeechIsInconclusiveEvenAgainstItself) {
  const Audio tone = Tone(440, 6);
  Audio beeps = tone;
  for (std::size_t i = 0; i < beeps.samples.size(); ++i) {
    if (i % 6'000 < 2'000) beeps.samples[i] = 0;
  }
  Audio broken = quiet_;
  broken.samples[1'000] = NAN;
  const std::vector<std::pair<const char*, Audio>> sounds{
      {"nothing", Tone(440, 0)},
      {"a click", Hiss(0.01)},
      {"a few frames", Hiss(0.05)},
      {"silence", Tone(0, 6)},
      {"a tone", tone},
      {"a hum", InHiss(Tone(50, 6), 30)},
      {"beeps", InHiss(beeps, 30)},
      {"a melody", InHiss(Melody(10), 40)},
      {"a melody on the telephone", Telephone(InHiss(Melody(10), 40))},
      {"hiss", Hiss(6)},
      {"hiss on the telephone", Telephone(Hiss(6))},
      {"a word", Speech(Voice::kJune, 0.8)},
      {"a NaN", broken}};
  for (const auto& [name, sound] : sounds) {
    SCOPED_TRACE(name);
    for (const Input& enrolment : {Input(sound), Input(june_)}) {
      ASSERT_OK_AND_ASSIGN(const Verdict verdict, engine_.Verify(enrolment, sound));
      EXPECT_EQ(verdict.decision, Decision::kInconclusive);
      EXPECT_TRUE(IsInconclusive(verdict.reason));
    }
    EXPECT_FALSE(engine_.Extract(sound).ok());
  }
}

TEST_F(EngineTest, VerifyAllEqualsVerifyAcrossBandwidths) {
  const std::vector recordings{quiet_, noisy_, Telephone(impostor_), Telephone(noisy_), Hiss(2)};
  std::vector<TrialPair> trials;
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    for (std::size_t j = 0; j < recordings.size(); ++j) trials.emplace_back(i, j);
  }
  const auto open = [&](std::size_t i) { return engine_.Open(recordings[i]); };
  for (const char* model : {"", "wideband", "narrowband"}) {
    ASSERT_OK_AND_ASSIGN(const auto verdicts, VerifyAll(engine_, open, trials, {.model = model}));
    ASSERT_EQ(verdicts.size(), trials.size());
    for (const auto& [trial, verdict] : std::views::zip(trials, verdicts)) {
      const Verdict alone =
          engine_.Verify(recordings[trial.enrolment], recordings[trial.probe], {.model = model})
              .value();
      const auto facts = [](const Verdict& v) {
        return std::tuple(v.decision, v.score, v.threshold, v.model, ReasonOf(v.reason));
      };
      EXPECT_EQ(facts(verdict), facts(alone)) << trial.enrolment << " against " << trial.probe;
    }
  }
}

// The EER is at most 6% if the threshold that 6% of impostors pass rejects no more of the targets.
TEST_F(EngineTest, CleanEqualErrorRateIsAtMostSixPercent) {
  SKIP_WITHOUT_SHARED();
  constexpr double kRate = 0.06;
  ASSERT_OK_AND_ASSIGN(const TrialSet set, ReadTrialSet(SharedFolder() / "speech/test"));
  const auto open = [&](std::size_t i) {
    const Audio audio = LoadAudio(set.utterances[i]).value();
    return engine_.Open(audio);
  };
  ASSERT_OK_AND_ASSIGN(const auto verdicts, VerifyAll(engine_, open, set.pairs, {}));
  std::vector<double> targets;
  std::vector<double> impostors;
  for (const auto& [trial, verdict] : std::views::zip(set.trials, verdicts)) {
    (*trial.is_target ? targets : impostors)
        .push_back(verdict.reason.ok() ? verdict.score : -INFINITY);
  }
  std::ranges::sort(targets);
  std::ranges::sort(impostors, std::greater());
  EXPECT_GT(targets.at(kRate * targets.size()), impostors.at(kRate * impostors.size()));
}

}  // namespace
}  // namespace earmark
