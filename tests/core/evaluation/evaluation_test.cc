#include "core/evaluation/evaluation.h"

#include <ranges>

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "core/audio/resample.h"
#include "core/audio/wav.h"
#include "core/evaluation/report.h"
#include "core/evaluation/summary.h"
#include "core/evaluation/telephone.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Audio Hiss() {
  Random random(1);
  Audio hiss{.samples = std::vector<float>(32'000), .sample_rate_hz = 16'000};
  for (float& sample : hiss.samples) sample = static_cast<float>(0.1 * random.Normal());
  return hiss;
}

// Each of four voices is enrolled, and tried against a test of each.
class Evaluating : public testing::Test {
 protected:
  Evaluating() {
    std::string trials;
    for (const auto [i, voice] : std::views::enumerate(kDistinctVoices)) {
      Write(std::format("set/{}/enrol.wav", i), Speech(voice, 12, 0));
      Write(std::format("set/{}/test.wav", i), Speech(voice, 6, 1));
      for (int j = 0; j < 4; ++j) trials += std::format("{}/enrol.wav {}/test.wav\n", i, j);
    }
    plan.directory = folder.Write("set/trials", trials).parent_path();
  }

  std::filesystem::path Write(const std::string& name, const Audio& audio) {
    return folder.Write(name, EncodeWav(audio).value());
  }

  absl::StatusOr<Evaluation> Run(const TrialOptions& options = {}) {
    return Evaluate(engine, plan, options);
  }

  const Engine engine = Engine::Load(EARMARK_MODELS).value();
  const TemporaryFolder folder;
  EvaluationPlan plan;
};

TEST_F(Evaluating, GivesEachNoiseAtEachSnrAndTheirMean) {
  plan.noises = {Write("hiss.wav", Hiss())};
  plan.snrs_db = {15, 0};
  plan.methods = {Method::kNone};
  ASSERT_OK_AND_ASSIGN(const Evaluation evaluation, Run());
  EXPECT_EQ(evaluation.trials, 16);
  EXPECT_EQ(evaluation.targets, 4);
  EXPECT_EQ(evaluation.speakers, 4);
  ASSERT_THAT(
      std::vector(std::from_range, evaluation.results | std::views::transform(&Result::condition)),
      ElementsAre("clean", "hiss, 0 dB", "hiss, 15 dB", "mean in noise"));
  const auto cllr = [&](int row) { return evaluation.results[row].estimates[kCllr].value; };
  EXPECT_NE(cllr(0), cllr(1));
  EXPECT_NE(cllr(1), cllr(2));
  EXPECT_DOUBLE_EQ(cllr(3), (cllr(1) + cllr(2)) / 2);
  EXPECT_EQ(AsText(evaluation), AsText(Run().value()));
}

// One test is narrowband, so that some trials need a second model.
TEST_F(Evaluating, JudgesTheAlteredAudioAsVerifyDoes) {
  Write("set/0/test.wav", Resample(Speech(Voice::kAllison, 6, 1), 8'000));
  ASSERT_OK_AND_ASSIGN(TrialSet set, ReadTrialSet(plan.directory));
  set.pairs = {{0, 1}, {0, 3}, {3, 0}};
  const Mixer mixer({Hiss()}, 7);
  const std::vector<Condition> conditions{{}, {.added = NoiseChoice{0, 10, 10}}};
  for (const Treatment& treatment :
       {Treatment{}, Treatment{.test_seconds = 4, .noisy_enrolment = true, .g711 = true}}) {
    const auto hear = [&](std::size_t recording, bool is_test) {
      Audio audio = LoadAudio(set.utterances[recording]).value();
      if (is_test && treatment.test_seconds) audio.samples.resize(4UZ * audio.sample_rate_hz);
      if (is_test || treatment.noisy_enrolment) {
        audio = mixer.Mix(audio, set.utterances[recording].id, *conditions[1].added);
      }
      return treatment.g711 ? ThroughG711(audio) : audio;
    };
    const ConditionedTrials trials(engine, set, mixer, conditions, treatment, "");
    for (const Method method : {Method::kNone, kDefaultMethod}) {
      ASSERT_OK_AND_ASSIGN(const auto verdicts, trials.Judge(1, {.method = method}));
      for (const auto& [pair, verdict] : std::views::zip(set.pairs, verdicts)) {
        const Audio enrolment = hear(pair.enrolment, false);
        const Audio test = hear(pair.probe, true);
        ASSERT_OK_AND_ASSIGN(const Verdict served,
                             engine.Verify(enrolment, test, {.method = method}));
        EXPECT_OK(verdict.reason);
        EXPECT_EQ(verdict.model, served.model);
        EXPECT_NEAR(verdict.score, served.score, 1e-3);
        EXPECT_EQ(verdict.decision, served.decision);
      }
    }
  }
}

TEST_F(Evaluating, CountsTrialsWithoutAScoreAsRejections) {
  folder.Write("set/0/test.wav", "not audio");
  Write("set/1/test.wav", {.samples = std::vector<float>(32'000), .sample_rate_hz = 16'000});
  ASSERT_OK_AND_ASSIGN(const Evaluation evaluation, Run());
  EXPECT_EQ(evaluation.trials, 16);
  ASSERT_EQ(evaluation.results.size(), 2);
  for (const Result& result : evaluation.results) {
    EXPECT_EQ(result.unscored, 8);
    EXPECT_GE(result.estimates[kFalseRejects].value, 0.5);
    EXPECT_GE(result.estimates[kEer].value, 0.5);
  }
  EXPECT_THAT(ExplainUnscored(evaluation),
              ElementsAre(HasSubstr("1/test.wav"), HasSubstr("0/test.wav")));
}

TEST_F(Evaluating, KeepsUsersTextAsText) {
  plan.noises = {Write("<script>\"&\x1b\xff.wav", Hiss())};
  plan.snrs_db = {5};
  folder.Write("set/0/<img src=x>.wav", "not audio");
  folder.Write("set/wav.scp", "<b> 0/<img src=x>.wav\nenrol 1/enrol.wav\ntest 1/test.wav");
  folder.Write("set/trials", "enrol test target\nenrol <b> nontarget");
  ASSERT_OK_AND_ASSIGN(const Evaluation evaluation, Run());

  const std::string html = AsHtml(evaluation);
  for (const char* markup : {"<script", "<img", "<b>", "\xff"}) {
    EXPECT_THAT(html, Not(HasSubstr(markup)));
  }
  EXPECT_THAT(html, testing::AllOf(HasSubstr("&lt;script&gt;"), HasSubstr("&lt;img src=x&gt;")));
  EXPECT_THAT(AsText(evaluation), Not(HasSubstr("\x1b")));

  google::protobuf::Struct json;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(AsJson(evaluation).value(), &json).ok());
  const auto& last = json.fields().at("results").list_value().values(3).struct_value().fields();
  EXPECT_EQ(last.at("noise").string_value(), evaluation.results[3].noise);
  EXPECT_EQ(last.at("unscored").number_value(), 1);
  EXPECT_EQ(last.at("cllr").struct_value().fields().at("value").number_value(),
            evaluation.results[3].estimates[kCllr].value);
}

TEST_F(Evaluating, RefusesAPlanThatMakesNoSense) {
  EXPECT_THAT(Run({.model = "absent"}), MessageContains("absent"));
  plan.treatment.noisy_enrolment = true;
  EXPECT_THAT(Run(), MessageContains("--both-sides need --noise"));
  plan.noises = {Write("hiss.wav", Hiss())};
  EXPECT_THAT(Run(), MessageContains("--noise and --snr"));
  plan.snrs_db = {0, 5, 1000};
  EXPECT_THAT(Run(), MessageContains("--snr is 1000"));
  plan.learned = {"a.noise", "b.noise"};
  EXPECT_THAT(Run(), MessageContains("one for each of 1 noises"));
  plan.mixed = true;
  EXPECT_THAT(Run(), MessageContains("--mixed takes"));
  plan.methods = {Method::kImap, Method::kImap};
  EXPECT_THAT(Run(), MessageContains("each once"));
}

}  // namespace
}  // namespace earmark
