// The commands that make models of a user's recordings, Kaldi system or vectors.
#include <csignal>
#include <filesystem>
#include <format>
#include <string>
#include <vector>

#include <sched.h>

#include "core/audio/resample.h"
#include "core/data/vector_file.h"
#include "core/engine/engine.h"
#include "core/math/matrix.h"
#include "core/training/augment.h"
#include "tests/core/cli/model_command.h"
#include "tests/support/sounds.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string TinyModel(std::string_view name, std::string_view more = "", int rate_hz = 8'000) {
  return std::format(R"(models {{
    name: "{}" components: 8 rank: 6 pmc_voices: 2 {}
    features {{ sample_rate_hz: {} bands: 16 cepstra: 8 deltas: 4 normalize_variance: true }} }})",
                     name, more, rate_hz);
}

class OwnModels : public ModelCommand {
 protected:
  // Each of four voices at four speeds. Those of odd number are said to be men.
  void SaveSpeakers(int count = 16, int rate_hz = 16'000) const {
    std::string sexes;
    for (int speaker = 0; speaker < count; ++speaker) {
      const double speed = 0.85 + (0.1 * (speaker >> 2));
      for (int take = 0; take < 3; ++take) {
        const Audio speech = ChangeSpeed(Speech(kDistinctVoices[speaker % 4], 4, take), speed);
        Save(std::format("speech/{}/{}.wav", speaker, take), Resample(speech, rate_hz));
      }
      sexes += std::format("{}\t{}\r\n", speaker, speaker % 2 == 1 ? "M" : "f");
    }
    folder_.Write("speech/spk2gender", sexes);
  }

  [[nodiscard]] Words Train(const std::string& models, const char* output = "models") const {
    const std::string recipe = folder_.Write("recipe.txtpb", models + R"pb(
      seed: 1
      speech: "speech"
      augmentation { cut_seconds: 4 speeds: 1 channel_copies: 1 synthetic_rooms: 2 }
      noise_database {
        noises { name: "drone" drones: 2 }
        snrs_db: 5
        pairs: 24
      }
      calibration_noises { drones: 1 }
      detector_examples: 240
    )pb");
    return {"train", recipe, "--data", folder_.path(), "-o", Path(output)};
  }
};

TEST_F(OwnModels, TrainingGivesTheSameBytesOnAnyNumberOfCoresAndAfterAnInterruption) {
  SaveSpeakers();
  folder_.Write("speech/0/damaged.wav", "This is no audio.");
  Words train = Train(TinyModel("first") + TinyModel("second"));
  EXPECT_THAT(ExpectSuccess(train).err,
              testing::ContainsRegex("left out: .*damaged.wav.*1 of 49 recordings"));
  const std::string second = Read("models/second.model");
  EXPECT_THAT(Run({"info", Path("models")}).out, HasSubstr("8 Gaussians, vectors of 6"));
  fs::remove_all(Path("models"));

  Words on_one_core{"taskset", "--cpu-list", std::to_string(sched_getcpu()), EARMARK_MODEL_COMMAND};
  on_one_core.append_range(train);
  Process interrupted(on_one_core);
  while (interrupted.IsRunning() && !fs::exists(Path("models/.training/second.parts/pools")))
    sched_yield();
  ASSERT_EQ(interrupted.Stop(SIGKILL).status, 128 + SIGKILL);
  EXPECT_EQ(fs::status(Path("models/.training")).permissions(), fs::perms::owner_all);
  EXPECT_THAT(ExpectSuccess(train).err,
              testing::AllOf(HasSubstr("Resuming"), testing::Not(HasSubstr("Training first"))));
  EXPECT_TRUE(Read("models/second.model") == second);
  EXPECT_FALSE(fs::exists(Path("models/.training")));

  train.append_range(Words{"--seed", "2"});
  ExpectSuccess(train);
  EXPECT_FALSE(Read("models/second.model") == second);
}

TEST_F(OwnModels, TrainingMakesAModelForEachSexAndNoneForABandThatTheSpeechLacks) {
  SaveSpeakers(16, 8'000);
  ExpectSuccess(Train("calibration_speech: 'speech'" + TinyModel("men", "sex: SEX_MALE") +
                      TinyModel("women", "sex: SEX_FEMALE") + TinyModel("wide", "", 16'000)));
  const std::vector<ModelInfo> models = Engine::Load(Path("models")).value().Describe();
  ASSERT_EQ(models.size(), 2);
  EXPECT_EQ(models[0].name + models[1].name, "menwomen");

  // A voice is judged by one of the two, and so never by a model that knows nothing like it.
  const Engine engine = Engine::Load(Path("models")).value();
  for (const auto& [voice, model] :
       {std::pair(kDistinctVoices[0], "women"), {kDistinctVoices[1], "men"}}) {
    const Audio speech = Resample(Speech(voice, 20, 5), 8'000);
    for (const v1::RawVector& vector : engine.Extract(speech).value().recordings(0).vectors())
      EXPECT_EQ(vector.model(), model);
  }
  EXPECT_THAT(Engine::Load(Path("models/men.model")), MessageContains("for one sex"));
}

TEST_F(OwnModels, TrainingSaysHowMuchIsNeededAndNamesAMistakeInTheRecipe) {
  SaveSpeakers(9);
  ExpectFailure({"train", Path("speech"), "-o", Path("models")}, "8 speakers each");
  SaveSpeakers(16);
  ExpectFailure({"train", Path("speech"), "-o", Path("models")}, "about 60 minutes");
  ExpectFailure({"train", EARMARK_MODELS "/recipes/paper.txtpb", "-o", Path("models")}, "--speech");
  ExpectFailure(Train("models { name: 'a' components: 8 rank: 20 pmc_voices: 1 features { "
                      "sample_rate_hz: 8000 bands: 16 cepstra: 8 } }"),
                "pairs is 24");
  ExpectFailure(Train("\nspeach: 'x'"), "line 2");
  ExpectFailure(Train(TinyModel("tiny") + "speaker_weights { weight: -1 }"), "weight is -1");
  EXPECT_TRUE(fs::is_empty(Path("models")));
}

TEST_F(OwnModels, AdaptedModelsScoreAnewAndTakeTheOldVoiceprints) {
  SaveSpeakers(20, 8'000);
  const Audio june = Resample(Speech(Voice::kJune, 10, 5), 8'000);
  const Audio june_again = Resample(Speech(Voice::kJune, 10, 6), 8'000);
  const Audio carlo = Resample(Speech(Voice::kCarlo, 10, 6), 8'000);
  const Engine shipped = Engine::Load(EARMARK_MODELS).value();
  const v1::Voiceprint stored = shipped.Extract(june).value();
  for (const char* command : {"adapt", "calibrate"}) {
    EXPECT_THAT(ExpectSuccess({command, Path("speech"), "-o", Path(command)}).err,
                HasSubstr("wideband: unchanged"));
    const Engine refitted = Engine::Load(Path(command)).value();
    ASSERT_OK_AND_ASSIGN(const Verdict verdict, refitted.Verify(stored, june_again));
    EXPECT_GT(verdict.score, 0);
    EXPECT_EQ(verdict.score, refitted.Verify(june, june_again)->score);
    EXPECT_NE(verdict.score, shipped.Verify(stored, june_again)->score);
    EXPECT_LT(refitted.Verify(stored, carlo)->score, 0);
  }
}

TEST_F(OwnModels, AnImportedKaldiSystemExtractsKaldisVectorsAndLearnsNoise) {
  SaveSpeakers();
  const std::string model = Path("tiny.model");
  ExpectSuccess({"import-kaldi", EARMARK_KALDI_SYSTEM, "--speech", Path("speech"), "-o", model});
  Save("one/june/nogo.wav", Prompt("fr_CA_f_June/demo-nogo.g722"));
  ExpectSuccess({"extract", Path("one"), "--models", model, "-o", Path("vectors.npy")});
  EXPECT_THAT(ReadVectors(Path("vectors.npy")).value().at(0).values,
              testing::Pointwise(testing::FloatNear(0.15),
                                 ReadVectors(EARMARK_KALDI_SYSTEM "/expected.txt")->at(0).values));
  Save("hiss.wav", Hiss(5));
  ExpectSuccess({"learn-noise", Path("hiss.wav"), "--speech", Path("speech"), "--models", model,
                 "-o", Path("hiss.noise")});
}

// Noise moves every voice the same way, and further than voices lie apart.
std::vector<float> VectorOf(int speaker, int take, bool noisy) {
  Random voice(speaker);
  Random day = Random(speaker).Fork(take);
  Random noise = day.Fork("noise");
  std::vector<float> values(12);
  for (float& value : values) {
    const double clean = voice.Normal() + (0.25 * day.Normal());
    value = static_cast<float>(noisy ? (0.7 * clean) + 1.8 + (0.1 * noise.Normal()) : clean);
  }
  return values;
}

class OwnVectors : public ModelCommand {
 protected:
  OwnVectors() {
    for (const std::string name : {"clean", "hum"}) {
      std::vector<NamedVector> vectors;
      std::string speakers;
      for (int i = 0; i < 800; ++i) {
        vectors.emplace_back(std::to_string(i), VectorOf(i / 4, i % 4, name == "hum"));
        speakers += std::format("{} {}\n", i, i / 4);
      }
      EXPECT_TRUE(WriteVectors(Path(name + "/vectors.ark"), vectors).ok());
      folder_.Write(name + "/utt2spk", speakers);
    }
    Train("net.model");
  }

  void Train(const char* file) const {
    ExpectSuccess({"train-vectors", Path("clean"), "--noisy", Path("hum"), "-o", Path(file)});
  }
};

TEST_F(OwnVectors, AreNeverGuessedToBeOfOneOfSeveralModels) {
  Train("other.model");
  const std::vector<float> values = VectorOf(0, 0, false);
  const Engine engine = Engine::Load(folder_.path()).value();
  EXPECT_THAT(engine.Extract(BareVector{values}), MessageContains("name its model"));
  EXPECT_TRUE(engine.Extract(BareVector{values, "other"}).ok());
  ExpectFailure({"adapt", Path("clean"), "--models", folder_.path(), "-o", Path("new")}, "several");
}

TEST_F(OwnVectors, KeepTheirThresholdsInNoiseWhenRefitted) {
  Words adapt{"adapt", Path("clean"), "--models", Path("net.model"), "-o", Path("new")};
  ExpectFailure(adapt, "--noisy");
  adapt.append_range(Words{"--noisy", Path("hum")});
  ExpectSuccess(adapt);
  const Engine engine = Engine::Load(Path("new")).value();
  int accepted = 0;
  for (int speaker = 1'000; speaker < 1'200; ++speaker) {
    const std::vector<float> a = VectorOf(speaker, 0, true);
    const std::vector<float> b = VectorOf(speaker + 1, 0, true);
    const auto verdict = engine.Verify(BareVector{a}, BareVector{b}, {.method = Method::kNone});
    if (verdict.value().decision == Decision::kAccept) ++accepted;
  }
  EXPECT_LE(accepted, 8);
}

TEST_F(OwnVectors, AreCompensatedByAModelThatTakesNoAudio) {
  const Engine engine = Engine::Load(Path("net.model")).value();

  const auto accepted = [&](int offset, Method method) {
    int count = 0;
    for (int speaker = 1'000; speaker < 1'200; ++speaker) {
      const std::vector<float> enrolment = VectorOf(speaker, 0, false);
      const std::vector<float> probe = VectorOf(speaker + offset, 1, true);
      const auto verdict =
          engine.Verify(BareVector{enrolment}, BareVector{probe}, {.method = method});
      if (verdict.value().decision == Decision::kAccept) ++count;
    }
    return count;
  };
  EXPECT_GE(accepted(0, kDefaultMethod), 180);
  EXPECT_LE(accepted(0, Method::kNone), 100);
  EXPECT_LE(accepted(1, kDefaultMethod), 6);
  const std::vector<float> noisy = VectorOf(0, 0, true);
  EXPECT_EQ(engine.Verify(BareVector{noisy}, BareVector{.values = noisy, .snr_db = 40})->score,
            engine.Verify(BareVector{noisy}, BareVector{noisy})->score);
  std::vector<float> unit = VectorOf(0, 0, true);
  Vector::Map(unit.data(), 12).normalize();
  EXPECT_THAT(engine.Verify(BareVector{unit}, BareVector{unit}), MessageContains("not rescaled"));
  const Audio speech = Speech(Voice::kJune, 3);
  EXPECT_EQ(ReasonOf(engine.Verify(speech, speech).status()), "NO_AUDIO_MODEL");
}

}  // namespace
}  // namespace earmark
