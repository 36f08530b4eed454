#include "core/evaluation/papers/identification.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <limits>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "core/audio/mix.h"
#include "core/audio/resample.h"
#include "core/audio/wav.h"
#include "core/base/files.h"
#include "core/engine/reasons.h"
#include "core/identification/data_sets.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using enum IdentificationMethod;
using Change = std::function<Audio(Audio)>;

constexpr int kTestsPerVoice = 2;
constexpr int kTests = kTestsPerVoice * kDistinctVoices.size();

std::string NameOf(Voice voice) { return std::format("voice{}", std::to_underlying(voice)); }

// Each sample keeps `memory` of the one before: 0 is white noise, and 0.9 a rumble.
Audio Noise(float memory) {
  Random random(1);
  Audio noise{.samples = std::vector<float>(80'000), .sample_rate_hz = 16'000};
  float last = 0;
  for (float& sample : noise.samples) sample = last = memory * last + random.Normal();
  return noise;
}

Change InNoise(float memory, double snr_db) {
  return [noise = Noise(memory), snr_db](const Audio& speech) {
    Random random(speech.samples.size());
    return MixNoise(speech, noise, snr_db, random);
  };
}

Change AtRate(int sample_rate_hz) {
  return [=](const Audio& audio) { return Resample(audio, sample_rate_hz); };
}

Audio ThroughThinMicrophone(Audio audio) {
  float last = 0;
  for (float& sample : audio.samples) sample -= 0.95F * std::exchange(last, sample);
  return audio;
}

Recording Analyzed(const Audio& audio) { return Recording::Analyze(audio).value(); }

Enrolments EnrolmentsOfAll(const Change& change = std::identity()) {
  Enrolments enrolments;
  for (const Voice voice : kDistinctVoices) {
    enrolments[NameOf(voice)] = {Analyzed(change(Speech(voice, 20)))};
  }
  return enrolments;
}

Identifier Enrolled(const Change& change = std::identity()) {
  return Identifier::Create(EnrolmentsOfAll(change)).value();
}

int CountRight(const Identifier& identifier, IdentificationMethod method,
               const Change& change = std::identity()) {
  int right = 0;
  for (const Voice voice : kDistinctVoices) {
    for (int take = 1; take <= kTestsPerVoice; ++take) {
      const Recording test = Analyzed(change(Speech(voice, 8, take)));
      right += identifier.Identify(test, method).value() == NameOf(voice) ? 1 : 0;
    }
  }
  return right;
}

TEST(IdentificationTest, EveryMethodKnowsCleanVoices) {
  const Identifier identifier = Enrolled();
  for (const auto& [name, method] : kIdentificationMethodNames) {
    EXPECT_EQ(CountRight(identifier, method), kTests) << name;
  }
}

TEST(IdentificationTest, AdditiveUndoesANoisyTest) {
  const Identifier identifier = Enrolled();
  EXPECT_LT(CountRight(identifier, kNone, InNoise(0, 5)), kTests);
  EXPECT_EQ(CountRight(identifier, kAdditive, InNoise(0, 5)), kTests);
}

TEST(IdentificationTest, ChannelUndoesNoiseAndAnotherMicrophone) {
  const Change change = [noisy = InNoise(0.9F, 5)](const Audio& speech) {
    return ThroughThinMicrophone(noisy(speech));
  };
  const Identifier identifier = Enrolled();
  EXPECT_LT(CountRight(identifier, kAdditive, change), kTests);
  EXPECT_EQ(CountRight(identifier, kChannel, change), kTests);
}

TEST(IdentificationTest, GainAndDigitalSilenceChangeNoScore) {
  const SpeakerModel model(Analyzed(Speech(Voice::kJune, 20)).In(Band::kWide));
  const Audio test = InNoise(0, 8)(Speech(Voice::kJune, 8, 1));
  Audio changed = test;
  for (float& sample : changed.samples) sample *= 0.01F;
  for (const int at : {128'000, 50'000, 0}) {
    changed.samples.insert(changed.samples.begin() + at, 48'000, 0.F);
  }
  for (const auto& [name, method] : kIdentificationMethodNames) {
    EXPECT_NEAR(model.Score(Analyzed(changed).In(Band::kWide), method),
                model.Score(Analyzed(test).In(Band::kWide), method), 0.01)
        << name;
  }
}

TEST(IdentificationTest, TestsMayHaveAnyRate) {
  const Identifier identifier = Enrolled();
  for (const int rate : {8'000, 11'025, 44'100}) {
    EXPECT_EQ(CountRight(identifier, kAdditive, AtRate(rate)), kTests) << rate;
  }
}

TEST(IdentificationTest, OneUpsampledTelephoneEnrolmentNarrowsTheBandForAll) {
  Enrolments enrolments = EnrolmentsOfAll();
  enrolments[NameOf(Voice::kJune)] = {
      Analyzed(Resample(Resample(Speech(Voice::kJune, 20), 8'000), 48'000))};
  ASSERT_OK_AND_ASSIGN(const Identifier identifier, Identifier::Create(enrolments));
  EXPECT_EQ(identifier.band(), Band::kNarrow);
  EXPECT_EQ(CountRight(identifier, kAdditive), kTests);
}

TEST(IdentificationTest, RefusesWhatCannotHoldAVoice) {
  Audio audio{.samples = std::vector<float>(48'000), .sample_rate_hz = 16'000};
  EXPECT_THAT(Recording::Analyze(audio), FailsWith(kNoSpeech, "silent"));
  for (auto [i, sample] : std::views::enumerate(audio.samples)) sample = std::sin(0.2 * i);
  EXPECT_THAT(Recording::Analyze(audio), FailsWith(kNoSpeech, "steady"));
  EXPECT_THAT(Recording::Analyze(Noise(0)), FailsWith(kNoSpeech, "steady"));
  audio.samples[100] = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT(Recording::Analyze(audio), HasReason(kNonFiniteAudio));
  EXPECT_THAT(Recording::Analyze(Speech(Voice::kJune, 0.5)), HasReason(kTooLittleSpeech));
}

TEST(IdentificationTest, ASpeakersRecordingsCountTogether) {
  Enrolments enrolments{{"carlo", {Analyzed(Speech(Voice::kCarlo, 20))}}};
  EXPECT_THAT(Identifier::Create(enrolments), FailsWith(kTooLittleData, "at least 2 speakers"));
  enrolments["june"] = {Analyzed(Speech(Voice::kJune, 4))};
  EXPECT_THAT(Identifier::Create(enrolments), FailsWith(kTooLittleData, "\"june\" has"));
  enrolments["june"].push_back(Analyzed(Speech(Voice::kJune, 4, 1)));
  EXPECT_OK(Identifier::Create(enrolments));
}

TEST(IdentificationTest, ATieIsNoAnswer) {
  const Recording june = Analyzed(Speech(Voice::kJune, 12));
  ASSERT_OK_AND_ASSIGN(const Identifier twins, Identifier::Create({{"a", {june}}, {"b", {june}}}));
  EXPECT_THAT(twins.Identify(june, kNone), MessageContains("fit equally well"));
}

TEST(IdentificationTest, ABadFileFailsItsOwnTestButAWholeEnrolment) {
  const TemporaryFolder folder;
  const auto write = [&](const std::string& name, Voice voice, int take) {
    return Utterance{.id = name,
                     .speaker = NameOf(voice),
                     .path = folder.Write(name, EncodeWav(Speech(voice, 15, take)).value())};
  };
  const Utterance missing{.id = "gone", .speaker = "x", .path = folder.path() / "gone.wav"};
  std::vector enrolments{write("a.wav", Voice::kJune, 0), write("b.wav", Voice::kCarlo, 0)};
  ASSERT_OK_AND_ASSIGN(const Identifier identifier, EnrolAll(enrolments));

  const std::vector tests{missing, write("c.wav", Voice::kCarlo, 1)};
  const auto answers = IdentifyAll(identifier, tests, kDefaultIdentificationMethod);
  EXPECT_THAT(answers[0], FailsWith(kFileError, "gone.wav"));
  EXPECT_EQ(answers[1].value(), NameOf(Voice::kCarlo));

  enrolments.push_back(missing);
  EXPECT_THAT(EnrolAll(enrolments), FailsWith(kFileError, "enrolment gone"));
}

TEST(IdentificationExperimentTest, CutsWholeTestsFromTheFirstEnrolmentsRecording) {
  const TemporaryFolder shared;
  std::string files;
  std::string speakers;
  const auto add = [&](const std::string& id, Voice voice, double seconds, int take) {
    shared.Write("speech/" + id + ".wav", EncodeWav(Speech(voice, seconds, take)).value());
    files += std::format("{0} {0}.wav\n", id);
    speakers += std::format("{} {}\n", id, NameOf(voice));
  };
  add("carlo-1-a", Voice::kCarlo, 70, 1);  // Three tests, at most.
  add("carlo-1-enrol", Voice::kCarlo, 20, 0);
  add("june-1-a", Voice::kJune, 12, 1);  // One test, between these two.
  add("june-1-b", Voice::kJune, 12, 2);
  add("june-1-enrol", Voice::kJune, 20, 0);
  add("june-2-a", Voice::kJune, 20, 3);  // None.
  add("june-2-enrol", Voice::kJune, 20, 4);
  shared.Write("speech/wav.scp", files);
  shared.Write("speech/utt2spk", speakers);
  shared.Write("noise.wav", EncodeWav(Noise(0.9F)).value());

  ASSERT_OK_AND_ASSIGN(
      const IdentificationTables tables,
      RunIdentificationExperiment(shared.path(), {.speech = "speech", .noise = "noise.wav"}));
  EXPECT_EQ(tables.speakers, 2);
  EXPECT_EQ(tables.tests, 4);
  ASSERT_EQ(tables.rows.size(), 7);
  EXPECT_EQ(tables.rows.back().method, kSymmetric);
  EXPECT_THAT(tables.rows.back().percent_right, testing::Each(100));
}

}  // namespace
}  // namespace earmark
