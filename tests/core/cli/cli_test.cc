// earmark-model's commands that use models.
#include <filesystem>
#include <format>
#include <string>

#include "core/audio/decode.h"
#include "core/engine/engine.h"
#include "tests/core/cli/model_command.h"
#include "tests/support/sounds.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using testing::HasSubstr;

class ModelCommandTest : public ModelCommand {
 protected:
  // June's enrolment, against herself and against Carlo.
  void SaveTrialSet() const {
    Save("set/june/0.wav", Speech(Voice::kJune, 10));
    Save("set/june/1.wav", Speech(Voice::kJune, 5, 1));
    Save("set/carlo/1.wav", Speech(Voice::kCarlo, 5, 1));
    folder_.Write("set/trials", "june/0.wav june/1.wav\njune/0.wav carlo/1.wav\n");
  }
};

TEST_F(ModelCommandTest, InfoDescribesTheShippedModelsAndNamesADamagedOne) {
  const Outcome outcome = Run({"info"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("^wideband.*16000 Hz.*narrowband.*8000 Hz"));
  folder_.Write("cut.model", ReadFile(EARMARK_MODELS "/wideband.model")->substr(0, 1'000));
  ExpectFailure({"info", folder_.path()}, "cut.model: the file is damaged");
}

TEST_F(ModelCommandTest, ScorePrintsTheEnginesScores) {
  SaveTrialSet();
  const Engine engine = Engine::Load(EARMARK_MODELS).value();
  const std::string enrolment = Read("set/june/0.wav");
  std::string expected;
  for (const std::string name : {"june/1.wav", "carlo/1.wav"}) {
    const std::string probe = Read("set/" + name);
    const auto verdict = engine.Verify(EncodedAudio{enrolment}, EncodedAudio{probe});
    expected += std::format("june/0.wav {} {:.4f}\n", name, verdict->score);
  }
  const Outcome outcome = Run({"score", Path("set")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, expected);
}

TEST_F(ModelCommandTest, ScorePrintsNanForABadRecordingAndGoesOn) {
  Save("good.wav", Speech(Voice::kJune, 5));
  Save("hiss.wav", Hiss(3));
  folder_.Write("text.wav", "This is no audio.");
  folder_.Write("wav.scp", "good good.wav\nhiss hiss.wav\ntext text.wav\ngone gone.wav\n");
  folder_.Write("trials", "good hiss\ntext good\ngood gone\ngood good\n");
  const Outcome outcome = Run({"score", folder_.path()});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::MatchesRegex(
                               "good hiss nan\ntext good nan\ngood gone nan\ngood good [0-9.]+\n"));
  EXPECT_THAT(outcome.err, testing::ContainsRegex("hiss: no speech.*text: .*gone: "));
}

TEST_F(ModelCommandTest, ScoreRefusesBadOptions) {
  SaveTrialSet();
  ExpectFailure({"score", Path("set"), "--compensation", "magic"}, "magic");
  ExpectFailure({"score", Path("set"), "--iterations", "9"}, "iterations is 9");
  ExpectFailure({"score", Path("set"), "--noise-model", "absent"}, "noise_model is \"absent\"");
  ExpectFailure({"score", Path("set"), "--bypass-snr-db", "nan"}, "bypass_snr_db");
}

TEST_F(ModelCommandTest, ScoreReportsAFullDisk) {
  const std::string id(10'000, 'x');  // More than standard output buffers.
  folder_.Write("wav.scp", id + " gone.wav");
  folder_.Write("trials", id + " " + id);
  const Outcome outcome =
      Process({"sh", "-c", R"("$0" score "$1" >/dev/full)", EARMARK_MODEL_COMMAND, folder_.path()})
          .Wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
}

TEST_F(ModelCommandTest, MixReachesTheStatedSnrAndOverwritesNoInput) {
  Save("speech.wav", Speech(Voice::kJune, 4));
  Save("noise.wav", Hiss(1));
  const auto mix_into = [&](const char* name) {
    return Words{"mix", Path("speech.wav"), "--noise", Path("noise.wav"), "--snr", "15",
                 "-o",  Path(name)};
  };
  ExpectFailure(mix_into("speech.wav"), "overwritten");
  ExpectFailure(mix_into("noise.wav"), "overwritten");
  ASSERT_EQ(Run(mix_into("mixed.wav")).status, 0);

  const Audio speech = DecodeFile(Path("speech.wav")).value();
  Audio added = DecodeFile(Path("mixed.wav")).value();
  ASSERT_EQ(added.samples.size(), speech.samples.size());
  for (std::size_t i = 0; i < added.samples.size(); ++i) added.samples[i] -= speech.samples[i];
  EXPECT_NEAR(10 * std::log10(SpeechPower(speech) / SpeechPower(added)), 15, 0.1);
}

TEST_F(ModelCommandTest, MixedDataSetCanBeScoredAndKeepsItsEnrolmentsClean) {
  SaveTrialSet();
  Save("noise.wav", Hiss(1));
  ASSERT_EQ(Run({"mix", Path("set"), "--noise", Path("noise.wav"), "--snr", "5,15", "--tests-only",
                 "-o", Path("noisy")})
                .status,
            0);
  EXPECT_THAT(Read("noisy/wav.scp"), HasSubstr("june/0.wav wav/000001.wav"));
  EXPECT_TRUE(Read("noisy/wav/000001.wav") == Read("set/june/0.wav"));
  EXPECT_FALSE(Read("noisy/wav/000002.wav") == Read("set/june/1.wav"));
  EXPECT_THAT(Run({"score", Path("noisy")}).out,
              testing::MatchesRegex("(june/0.wav [a-z]+/1.wav [-0-9.]+\n){2}"));
  Save("set/june/a call.wav", Speech(Voice::kJune, 2));
  ExpectFailure(
      {"mix", Path("set"), "--noise", Path("noise.wav"), "--snr", "5", "-o", Path("more")},
      "has a space");
}

TEST_F(ModelCommandTest, RunsACommandInWavScpOnlyIfAllowed) {
  Save("june.wav", Speech(Voice::kJune, 5));
  folder_.Write("wav.scp", std::format("file june.wav\npipe /bin/cat {} && : >{} |\nfails exit 3 |",
                                       Path("june.wav"), Path("ran")));
  folder_.Write("trials", "file file\nfile pipe\nfile fails\n");
  ExpectFailure({"score", folder_.path()}, "--allow-commands");
  EXPECT_FALSE(std::filesystem::exists(Path("ran")));
  const Outcome outcome = ExpectSuccess({"score", folder_.path(), "--allow-commands"});
  const std::string score = outcome.out.substr(10, outcome.out.find('\n') - 10);
  EXPECT_EQ(outcome.out, std::format("file file {0}\nfile pipe {0}\nfile fails nan\n", score));
}

}  // namespace
}  // namespace earmark
