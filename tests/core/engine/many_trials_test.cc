// Batches, galleries and streams give what single trials would.
#include <cmath>
#include <ranges>

#include "core/audio/resample.h"
#include "core/audio/wav.h"
#include "core/engine/batch.h"
#include "core/engine/gallery.h"
#include "core/engine/reasons.h"
#include "core/engine/side.h"
#include "core/engine/stream.h"
#include "tests/support/sounds.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

class ManyTrials : public testing::Test {
 protected:
  // Wide and narrow, quiet and noisy, long and short.
  std::vector<v1::Voiceprint> Assorted() const {
    std::vector<v1::Voiceprint> all;
    for (const Audio& audio :
         {Speech(Voice::kJune, 12), InHiss(Speech(Voice::kCarlo, 6), 5),
          Resample(Speech(Voice::kAllison, 8), 8'000), InHiss(Speech(Voice::kRussian, 4), 15)}) {
      all.push_back(engine.Extract(audio).value());
    }
    return all;
  }

  std::vector<Look> Stream(std::string_view bytes, std::size_t piece, StreamOptions options) const {
    TrialStream stream = TrialStream::Create(engine, june, std::move(options)).value();
    std::vector<Look> looks;
    while (looks.empty() || !looks.back().decides) {
      if (std::optional<Look> look = stream.NextLook().value()) {
        looks.push_back(*std::move(look));
        continue;
      }
      if (bytes.empty()) stream.Close();
      stream.Append(bytes.substr(0, piece));
      bytes.remove_prefix(std::min(piece, bytes.size()));
    }
    return looks;
  }

  const Engine engine = Engine::Load(EARMARK_MODELS).value();
  const Audio enrolment = Speech(Voice::kJune, 25, 2);
  const v1::Voiceprint june = engine.Extract(enrolment).value();
};

TEST_F(ManyTrials, InABatchScoreAsEachWouldAlone) {
  const std::vector<v1::Voiceprint> voiceprints = Assorted();
  const Audio silence{.samples = std::vector<float>(32'000), .sample_rate_hz = 16'000};
  const auto& values = june.recordings(0).vectors(0).values();
  std::vector<Input> inputs(std::from_range, voiceprints);
  inputs.append_range(std::array<Input, 3>{
      enrolment, silence, BareVector{.values = {values.data(), values.data() + values.size()}}});

  ASSERT_OK_AND_ASSIGN(const BatchScores batch,
                       ScoreBatch(engine, inputs, std::span(inputs).subspan(1), {}));
  EXPECT_THAT(batch.enrolments.at(5), HasReason(kNoSpeech));
  auto score = batch.scores.begin();
  for (const auto& [known, probe] :
       std::views::cartesian_product(inputs, inputs | std::views::drop(1))) {
    const Verdict alone = engine.Verify(known, probe).value();
    if (alone.decision == Decision::kInconclusive) {
      EXPECT_TRUE(std::isnan(*score++));
    } else {
      EXPECT_NEAR(*score++, alone.score, 1e-3 * (1 + std::abs(alone.score)));
    }
  }
}

TEST_F(ManyTrials, InAGalleryShareTheFalseAcceptRate) {
  const std::vector<v1::Voiceprint> voiceprints = Assorted();
  Gallery gallery(engine, {});
  gallery.Put(9, "gone", june);
  gallery.Put(0, "replaced", june);
  for (const auto& [key, voiceprint] : std::views::enumerate(voiceprints)) {
    gallery.Put(key, std::to_string(key), voiceprint);
  }
  gallery.Put(8, "foreign", {});
  gallery.Remove(9);

  ASSERT_OK_AND_ASSIGN(const Identification found, gallery.Identify(enrolment, 10, {}));
  EXPECT_EQ(found.skipped, 1);
  ASSERT_EQ(found.candidates.size(), 4);
  EXPECT_EQ(found.candidates[0].name, "0");
  for (const auto& [name, verdict] : found.candidates) {
    const Verdict alone = engine
                              .Verify(voiceprints.at(std::stoi(name)), enrolment,
                                      {.false_accept_rate = kDefaultFalseAcceptRate / 4})
                              .value();
    EXPECT_NEAR(verdict.score, alone.score, 1e-3);
    EXPECT_NEAR(verdict.threshold, alone.threshold, 1e-3);
  }
}

TEST_F(ManyTrials, InAStreamEndAsTheWholeWouldHoweverItIsCut) {
  const std::string wav = EncodeWav(Resample(InHiss(Speech(Voice::kJune, 9), 10), 44'100)).value();
  const Verdict whole = engine.Verify(june, EncodedAudio{.bytes = wav}).value();
  const std::vector<Look> at_once = Stream(wav, wav.size(), {.decide_early = false});
  ASSERT_EQ(at_once.size(), 4);
  EXPECT_EQ(at_once[2].audio_seconds, 8);
  EXPECT_EQ(at_once[3].verdict.score, whole.score);
  EXPECT_EQ(at_once[3].verdict.threshold, whole.threshold);
  for (const std::size_t piece : {37, 8'821}) {
    const std::vector<Look> cut = Stream(wav, piece, {.decide_early = false});
    ASSERT_EQ(cut.size(), at_once.size());
    for (const auto& [a, b] : std::views::zip(cut, at_once)) {
      EXPECT_EQ(a.verdict.score, b.verdict.score) << piece;
    }
  }
}

TEST_F(ManyTrials, InAStreamDecideEarlyAtAHigherThreshold) {
  const Audio speech = Speech(Voice::kJune, 30);
  const Look last = Stream(EncodeWav(speech).value(), 3'200, {}).back();
  EXPECT_EQ(last.verdict.decision, Decision::kAccept);
  EXPECT_TRUE(last.early);
  Audio start = speech;
  start.samples.resize(std::lround(last.audio_seconds * speech.sample_rate_hz));
  const Verdict alone = engine.Verify(june, start, {.false_accept_rate = 0.01 / 5}).value();
  EXPECT_GT(last.verdict.threshold, alone.threshold);
}

TEST_F(ManyTrials, HoldLongRecordingsWithinTheBudget) {
  const EngineOptions options{.decoded_seconds = std::make_shared<Budget>(200)};
  const Engine bounded = Engine::Load(EARMARK_MODELS, options).value();
  const std::string brief = EncodeWav(Speech(Voice::kJune, 30)).value();
  const std::string lengthy = EncodeWav(Speech(Voice::kJune, 50)).value();
  {
    ASSERT_OK_AND_ASSIGN(const Side held, bounded.Open(EncodedAudio{.bytes = lengthy}));
    EXPECT_THAT(bounded.Extract(EncodedAudio{.bytes = lengthy}), HasReason(kOverloaded));
    EXPECT_OK(bounded.Extract(EncodedAudio{.bytes = brief}));
  }
  EXPECT_EQ(bounded.Verify(june, EncodedAudio{.bytes = lengthy}).value().score,
            engine.Verify(june, EncodedAudio{.bytes = lengthy}).value().score);
}

}  // namespace
}  // namespace earmark
