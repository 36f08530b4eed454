// Adding, listing and deleting noise models. Shipped ones are renamed or spoilt to make the files;
// learn_noise_test.cc has one that is really learned.
#include <functional>
#include <thread>

#include "core/audio/wav.h"
#include "core/base/files.h"
#include "core/model/model_file.h"
#include "core/model/noise_file.h"
#include "earmark/v1/earmark.pb.h"
#include "tests/end_to_end/fixture.h"
#include "tests/support/sounds.h"

namespace earmark {
namespace {

using testing::AnyOf;
using testing::HasSubstr;
using testing::Not;

using Change = std::function<void(Gaussian& joint, Index rank)>;

Gaussian Halved(const Gaussian& joint) {
  const Index rank = joint.mean.size() / 2;
  return {.mean = joint.mean.head(rank), .covariance = joint.covariance.topLeftCorner(rank, rank)};
}

class NoiseModels : public EndToEnd {
 protected:
  // A file with the entries of the wideband model's last noise model, after `change`.
  std::string NoiseFile(const std::string& name, const Change& change = nullptr) const {
    NoiseModel copy{.name = name};
    for (const NoiseEntry& entry : shipped().entries) {
      Gaussian joint = entry.Joint();
      if (change) change(joint, entry.dimension());
      copy.entries.push_back(NoiseEntry::Create(entry.kind(), 5, joint).value());
    }
    return File(name + ".noise", SerializeNoiseModel(copy));
  }

  const NoiseModel& shipped() const { return wideband.noise_models.back(); }

  Outcome Compare(Words flags) const {
    flags.insert_range(flags.begin(), Words{"compare", clean, noisy});
    return Earmark(flags);
  }

  const Model wideband = ParseModel(ReadFile(ModelFile("wideband")).value()).value();
  const std::string clean = Recording(Voice::kJune, 12);
  const std::string noisy =
      File("noisy.wav", EncodeWav(InHiss(Speech(Voice::kJune, 12, 1), 10)).value());
};

TEST_F(NoiseModels, ServeAtOnceOnEveryServerOfAStoreAndAfterARestart) {
  const std::string replica = StartReplica();
  const auto expect_everywhere = [&](const auto& matcher) {
    for (const std::string& each : {address, replica}) {
      EXPECT_THAT(Compare({"--noise-model", "lobby", "--server", each}), matcher) << each;
    }
  };
  expect_everywhere(Exits(kFailed, "NOISE_MODEL_NOT_FOUND"));
  ASSERT_THAT(Earmark({"noise", "add", NoiseFile("lobby")}), Exits(kSuccess, "lobby: added"));
  expect_everywhere(Exits(kSuccess, "noise model lobby at 5 dB"));
  StartServer();
  expect_everywhere(Exits(kSuccess, "noise model lobby at 5 dB"));
  EXPECT_THAT(Earmark({"noise", "delete", "lobby"}), Exits(kSuccess, "lobby is deleted"));
  expect_everywhere(Exits(kFailed, "NOISE_MODEL_NOT_FOUND"));
  EXPECT_THAT(Earmark({"noise", "delete", "lobby"}), Exits(kFailed, "NOISE_MODEL_NOT_FOUND"));
}

TEST_F(NoiseModels, AreListedAsTheyWereAdded) {
  const std::string file = NoiseFile("lobby");
  const auto added =
      FromJson<v1::NoiseModel>(Earmark({"noise", "add", "-", "--name", "foyer", "--json"}, file));
  EXPECT_EQ(added.name(), "foyer");
  EXPECT_THAT(added.models(), testing::ElementsAre("wideband"));
  EXPECT_THAT(added.snrs_db(), testing::ElementsAre(5));
  EXPECT_EQ(added.size_bytes(), std::filesystem::file_size(file));

  const auto all = FromJson<v1::ListNoiseModelsResponse>(Earmark({"noise", "list", "--json"}));
  ASSERT_EQ(all.noise_models_size(), wideband.noise_models.size() + 1);
  EXPECT_TRUE(all.noise_models(0).shipped());
  EXPECT_THAT(all.noise_models(0).models(), testing::ElementsAre("wideband", "narrowband"));
  EXPECT_EQ(all.noise_models().rbegin()->DebugString(), added.DebugString());
}

TEST_F(NoiseModels, ChangeNoTrialThatHasBegun) {
  const std::string file = NoiseFile("lobby");
  const Words flags{"--noise-model", "lobby"};
  ASSERT_THAT(Earmark({"noise", "add", file}), Exits(kSuccess, "lobby"));
  const Outcome whole = Compare(flags);
  const std::jthread changer([&] {
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(Earmark({"noise", "delete", "lobby"}).status, kSuccess);
      EXPECT_EQ(Earmark({"noise", "add", file}).status, kSuccess);
    }
  });
  for (int i = 0; i < 12; ++i) {
    EXPECT_THAT(Compare(flags),
                AnyOf(Exits(kSuccess, whole.out), Exits(kFailed, "NOISE_MODEL_NOT_FOUND")));
  }
}

TEST_F(NoiseModels, BelongToOneTenant) {
  const std::string keys = folder.path() / "keys";
  const auto key_of = [&](const std::string& tenant) {
    const Words command{"add-key", tenant, "--keys", keys, "--tenant", tenant, "--role", "admin"};
    return File(tenant, RunServer(command).out);
  };
  const std::string ours = key_of("ours");
  const std::string theirs = key_of("theirs");
  StartServer({"--keys", keys, "--max-noise-models", "1"});
  const auto as = [&](const std::string& key, Words command) {
    command.append_range(Words{"--api-key-file", key});
    return Earmark(command);
  };
  const Outcome before = Compare({"--api-key-file", theirs});
  ASSERT_THAT(as(ours, {"noise", "add", NoiseFile("lobby")}), Exits(kSuccess, "lobby"));

  const auto unknown = Exits(kFailed, "NOISE_MODEL_NOT_FOUND");
  EXPECT_THAT(as(theirs, {"noise", "list"}).out, Not(HasSubstr("lobby")));
  EXPECT_THAT(as(theirs, {"noise", "delete", "lobby"}), unknown);
  EXPECT_THAT(Compare({"--api-key-file", theirs, "--noise-model", "lobby"}), unknown);
  EXPECT_THAT(Compare({"--api-key-file", theirs}), Exits(before.status, before.out));
  EXPECT_THAT(as(theirs, {"noise", "add", NoiseFile("lobby")}), Exits(kSuccess, "lobby"));
  EXPECT_THAT(as(theirs, {"noise", "delete", "lobby"}), Exits(kSuccess, "deleted"));
  EXPECT_THAT(Compare({"--api-key-file", ours, "--noise-model", "lobby"}).out, HasSubstr("lobby"));
}

TEST_F(NoiseModels, KeepTheirNames) {
  const std::string file = NoiseFile("lobby");
  ASSERT_THAT(Earmark({"noise", "add", file}), Exits(kSuccess, "lobby"));
  EXPECT_THAT(Earmark({"noise", "add", file}), Exits(kFailed, "NOISE_MODEL_EXISTS"));
  EXPECT_THAT(Earmark({"noise", "add", file, "--name", "a b"}), Exits(kFailed, "ASCII letters"));
  for (const Words& command : {Words{"noise", "add", NoiseFile(shipped().name)},
                               Words{"noise", "add", file, "--name", shipped().name},
                               Words{"noise", "delete", shipped().name}}) {
    EXPECT_THAT(Earmark(command), Exits(kFailed, "SHIPPED_NOISE_MODEL"));
  }
}

TEST_F(NoiseModels, AreBoundedInNumberAndSize) {
  const std::string file = NoiseFile("lobby");
  const auto count_until_full = [&](const Words& flags) {
    StartServer(flags);
    for (int count = 0; count < 20; ++count) {
      const Outcome outcome = Earmark({"noise", "add", file, "--name", std::to_string(count)});
      if (outcome.err.contains("TOO_MANY_NOISE_MODELS")) return count;
    }
    return -1;
  };
  EXPECT_EQ(count_until_full({"--max-noise-models", "1"}), 1);
  EXPECT_EQ(count_until_full({"--max-noise-mib", "2"}),
            (2 << 20) / std::filesystem::file_size(file));
}

TEST_F(NoiseModels, OutliveTheirExtractor) {
  const std::string file = NoiseFile("lobby");
  ASSERT_THAT(Earmark({"noise", "add", file}), Exits(kSuccess, "lobby"));
  StartServer({"--models", ModelFile("narrowband")});
  EXPECT_THAT(Earmark({"noise", "list"}), Exits(kSuccess, "unusable: it was learned for"));
  EXPECT_THAT(server->ErrorsSoFar(), HasSubstr(R"(is unusable","noise_model":"lobby")"));
  EXPECT_THAT(Compare({}), Exits(kSuccess, "narrowband"));
  EXPECT_THAT(Earmark({"noise", "add", file, "--name", "foyer"}),
              Exits(kFailed, "OTHER_EXTRACTOR"));
  StartServer();
  EXPECT_THAT(Compare({"--noise-model", "lobby"}), Exits(kSuccess, "noise model lobby"));
}

TEST_F(NoiseModels, AreRefusedIfDamagedOrUnsafe) {
  const std::string before = StoreContents();
  const auto expect_refused = [&](const std::string& file, const std::string& cause) {
    EXPECT_THAT(Earmark({"noise", "add", file}),
                testing::AllOf(Exits(kFailed, "INVALID_NOISE_MODEL"), Exits(kFailed, cause)))
        << file;
  };
  const std::string whole = ReadFile(NoiseFile("whole")).value();
  expect_refused(File("empty.noise", ""), "not an earmark-noise file");
  expect_refused(clean, "not an earmark-noise file");
  expect_refused(File("cut.noise", whole.substr(0, whole.size() / 2)), "cut off");
  expect_refused(NoiseFile("small", [](Gaussian& joint, Index) { joint = Halved(joint); }),
                 "dimension");
  expect_refused(
      NoiseFile("impossible", [](Gaussian& joint,
                                 Index rank) { joint.covariance.topLeftCorner(rank, rank) *= -1; }),
      "covariance");
  expect_refused(NoiseFile("far", [](Gaussian& joint, Index) { joint.mean.array() += 1e7; }),
                 "no audio gives");
  expect_refused(NoiseFile("overflowing", [](Gaussian& joint, Index) { joint.mean[0] = 3e38; }),
                 "beyond 1e+08");

  const std::string alike = "makes different voices alike";
  expect_refused(
      NoiseFile("shifted", [](Gaussian& joint, Index rank) { joint.mean.head(rank).array() += 3; }),
      alike);
  expect_refused(NoiseFile("narrow",
                           [](Gaussian& joint, Index rank) {
                             joint.covariance *= 1e-3;
                             joint.mean.head(rank).array() += 0.3;
                           }),
                 alike);
  expect_refused(NoiseFile("one-dimensional",
                           [](Gaussian& joint, Index rank) {
                             const auto first = Eigen::seqN(0, 2, rank);
                             joint.covariance(first, first).array() += 1e4;
                           }),
                 alike);
  EXPECT_TRUE(StoreContents() == before);
  EXPECT_THAT(Earmark({"noise", "list"}).out, Not(HasSubstr("added")));
}

}  // namespace
}  // namespace earmark
