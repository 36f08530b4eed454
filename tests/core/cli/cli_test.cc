// earmark-model, as a real process.
#include <filesystem>
#include <format>
#include <string>
#include <vector>

#include <sched.h>

#include "core/audio/decode.h"
#include "core/audio/wav.h"
#include "core/base/files.h"
#include "core/engine/engine.h"
#include "tests/end_to_end/process.h"
#include "tests/support/sounds.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using testing::HasSubstr;

class ModelCommandTest : public testing::Test {
 protected:
  static Outcome Run(Words words) {
    words.insert(words.begin(), EARMARK_MODEL_COMMAND);
    return Process(words).Wait();
  }

  static void ExpectFailure(const Words& words, const std::string& cause) {
    const Outcome outcome = Run(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }

  [[nodiscard]] std::string Path(std::string_view name) const { return folder_.path() / name; }
  [[nodiscard]] std::string Read(std::string_view name) const {
    return ReadFile(Path(name)).value();
  }
  void Save(std::string_view name, const Audio& audio) const {
    folder_.Write(name, EncodeWav(audio).value());
  }

  // June's enrolment, against herself and against Carlo.
  void SaveTrialSet() const {
    Save("set/june/0.wav", Speech(Voice::kJune, 10));
    Save("set/june/1.wav", Speech(Voice::kJune, 5, 1));
    Save("set/carlo/1.wav", Speech(Voice::kCarlo, 5, 1));
    folder_.Write("set/trials", "june/0.wav june/1.wav\njune/0.wav carlo/1.wav\n");
  }

  const TemporaryFolder folder_;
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
  ExpectFailure({"score", Path("set"), "--bypass-snr", "nan"}, "bypass_snr_db");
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
}

constexpr std::string_view kTinyRecipe = R"pb(
  seed: 1
  speech: "speech"
  calibration_speech: "speech"
  augmentation { cut_seconds: 4 speeds: 1 channel_copies: 1 }
  noise_database {
    noises { name: "hiss" files: "hiss.*" }
    snrs_db: 5
    pairs: 24
  }
  calibration_noises { files: "hiss.wav" drones: 1 }
  detector_examples: 120
  models {
    name: "tiny"
    features { sample_rate_hz: 8000 bands: 16 cepstra: 8 deltas: 4 }
    components: 8
    rank: 6
    pmc_voices: 2
  }
)pb";

TEST_F(ModelCommandTest, TrainingGivesTheSameBytesForTheSameSeedOnAnyNumberOfCores) {
  std::vector<std::pair<Voice, std::string>> recordings;
  for (const Voice voice : kDistinctVoices) {
    for (int take = 0; take < 3; ++take) {
      recordings.emplace_back(voice, std::format("{}/{}.wav", std::to_underlying(voice), take));
      Save("speech/" + recordings.back().second, Speech(voice, 8, take));
    }
  }
  std::string trials;
  for (const auto& [voice, id] : recordings) {
    for (const auto& [other_voice, other_id] : recordings) {
      trials += std::format("{} {} {}target\n", id, other_id, voice == other_voice ? "" : "non");
    }
  }
  folder_.Write("speech/trials", trials);
  Save("hiss.wav", Hiss(5));
  const std::string recipe = folder_.Write("recipe.txtpb", kTinyRecipe);

  const auto train = [&](Words command, const char* seed) {
    command.append_range(Words{EARMARK_MODEL_COMMAND, "train", recipe, "--data", folder_.path(),
                               "--seed", seed, "-o", Path("models")});
    const Outcome outcome = Process(command).Wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Read("models/tiny.model");
  };
  const std::string first = train({}, "1");
  EXPECT_TRUE(train({"taskset", "--cpu-list", std::to_string(sched_getcpu())}, "1") == first);
  EXPECT_FALSE(train({}, "2") == first);
  EXPECT_THAT(Run({"info", Path("models")}).out, HasSubstr("8 Gaussians, vectors of 6"));
}

TEST_F(ModelCommandTest, TrainingNamesAMistakeInTheRecipe) {
  const auto train = [&](const std::string& recipe) {
    return Words{"train", folder_.Write("recipe.txtpb", recipe), "-o", Path("models")};
  };
  ExpectFailure(train("seed: 1\nspeach: \"x\""), "line 2");
  ExpectFailure(train(std::string(kTinyRecipe) + "speaker_weights { weight: -1 }"), "weight is -1");
  EXPECT_FALSE(std::filesystem::exists(Path("models")));
}

}  // namespace
}  // namespace earmark
