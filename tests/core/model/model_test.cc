#include "core/model/model.h"

#include <functional>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/model/envelope.h"
#include "core/model/model_file.h"
#include "core/model/noise_file.h"
#include "core/model/tensors.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"

namespace earmark {
namespace {

constexpr FileKind kModelFile{.name = "earmark-model", .version = 1, .failure = kInvalidModel};
constexpr FileKind kNoiseFile{.name = "earmark-noise", .version = 1, .failure = kInvalidNoiseModel};

template <typename Message>
Message Contents(const FileKind& kind, std::string_view file) {
  Message message;
  EXPECT_TRUE(message.ParseFromString(std::string(Unseal(kind, file).value())));
  return message;
}

void Fill(stored::Tensor* tensor, float value) {
  *tensor = ToTensor(Matrix::Constant(tensor->rows(), tensor->cols(), value));
}

// A change to a file's contents, and what the error must then say.
template <typename Message>
struct Damage {
  std::string cause;
  std::function<void(Message&)> apply;
};

class ModelFileTest : public testing::Test {
 protected:
  // A shipped model with one entry left of its database, so that it is quick to read.
  static stored::Model Sample() {
    auto model =
        Contents<stored::Model>(kModelFile, ReadFile(EARMARK_MODELS "/wideband.model").value());
    model.mutable_noise_models()->DeleteSubrange(1, model.noise_models_size() - 1);
    auto& entries = *model.mutable_noise_models(0)->mutable_entries();
    entries.DeleteSubrange(1, entries.size() - 1);
    return model;
  }

  const stored::Model model_ = Sample();
  const std::string model_file_ = Seal(kModelFile, model_.SerializeAsString());
  const std::string noise_file_ = Seal(kNoiseFile, model_.noise_models(0).SerializeAsString());
};

TEST_F(ModelFileTest, ModelSurvivesARoundTrip) {
  ASSERT_OK_AND_ASSIGN(const Model read, ParseModel(model_file_));
  auto written = Contents<stored::Model>(kModelFile, SerializeModel(read));

  // Reading scales the weights and takes the voices out of logarithms, which may round them.
  const auto expect_close = [](stored::Tensor* actual, const stored::Tensor& expected) {
    const auto values = [&](const stored::Tensor& tensor) {
      return ReadMatrix("", tensor, expected.rows(), expected.cols()).value();
    };
    EXPECT_TRUE(values(*actual).isApprox(values(expected)));
    *actual = expected;
  };
  stored::Extractor& extractor = *written.mutable_extractor();
  expect_close(extractor.mutable_weights(), model_.extractor().weights());
  ASSERT_EQ(extractor.voices_size(), model_.extractor().voices_size());
  for (int i = 0; i < extractor.voices_size(); ++i) {
    expect_close(extractor.mutable_voices(i), model_.extractor().voices(i));
  }
  EXPECT_EQ(Sha256(written.SerializeAsString()), Sha256(model_.SerializeAsString()));
}

TEST_F(ModelFileTest, NoiseModelSurvivesARoundTrip) {
  ASSERT_OK_AND_ASSIGN(const NoiseModel read, ParseNoiseModel(noise_file_));
  EXPECT_EQ(Sha256(SerializeNoiseModel(read)), Sha256(noise_file_));
}

TEST_F(ModelFileTest, DamagedEnvelopeIsRefusedWithItsCause) {
  const auto check = [](const FileKind& kind, const std::string& file, auto parse) {
    const auto refused = [&](const char* cause) { return FailsWith(kind.failure, cause); };
    const auto status = [&](const std::string& bytes) { return parse(bytes).status(); };
    std::string flipped = file;
    flipped[file.size() / 2] ^= 1;
    EXPECT_THAT(status(""), refused("not an earmark-"));
    EXPECT_THAT(status(Seal({.name = "earmark-other", .version = 1}, "")),
                refused("not an earmark-"));
    EXPECT_THAT(status(Seal({.name = kind.name, .version = 2}, "")), refused("format version 2"));
    EXPECT_THAT(status(flipped), refused("checksum"));
    EXPECT_THAT(status(file + "\n"), refused("checksum"));
    for (const std::size_t size : {kind.name.size() + 2, 40UZ, file.size() - 1}) {
      EXPECT_THAT(status(file.substr(0, size)), refused("cut off"));
    }
    EXPECT_THAT(status(Seal(kind, "\xFF\xFF")), refused("contents are not"));
    EXPECT_THAT(status(Seal(kind, "")), refused("name"));
  };
  check(kModelFile, model_file_, ParseModel);
  check(kNoiseFile, noise_file_, ParseNoiseModel);
}

TEST_F(ModelFileTest, UnsoundModelIsRefusedWithItsCause) {
  using M = stored::Model;
  const std::vector<Damage<M>> damages{
      {"the name", [](M& m) { m.set_name("../up"); }},
      {"sample_rate_hz", [](M& m) { m.clear_extractor(); }},
      {"features.cepstra",
       [](M& m) { m.mutable_extractor()->mutable_features()->set_cepstra(99); }},
      {"fingerprint", [](M& m) { m.mutable_extractor()->clear_fingerprint(); }},
      {"means is 1 x", [](M& m) { m.mutable_extractor()->mutable_means()->set_rows(1); }},
      {"means lacks", [](M& m) { m.mutable_extractor()->mutable_means()->set_float32("four"); }},
      {"not finite", [](M& m) { Fill(m.mutable_extractor()->mutable_means(), NAN); }},
      {"not positive", [](M& m) { Fill(m.mutable_extractor()->mutable_variances(), 0); }},
      {"loadings lacks", [](M& m) { m.mutable_extractor()->mutable_loadings()->clear_values(); }},
      {"voices", [](M& m) { m.mutable_extractor()->mutable_voices(0)->set_cols(3); }},
      {"one output", [](M& m) { m.mutable_detector()->RemoveLast(); }},
      {"the prior", [](M& m) { m.clear_prior(); }},
      {"the back end", [](M& m) { m.mutable_backend()->clear_basis(); }},
      {"negative", [](M& m) { Fill(m.mutable_backend()->mutable_between(), -1); }},
      {"is missing", [](M& m) { m.mutable_calibrations()->RemoveLast(); }},
      {"a calibration", [](M& m) { Fill(m.mutable_calibrations(0)->mutable_tail(), INFINITY); }},
  };
  for (const auto& [cause, apply] : damages) {
    M damaged = model_;
    apply(damaged);
    EXPECT_THAT(ParseModel(Seal(kModelFile, damaged.SerializeAsString())).status(),
                FailsWith(kInvalidModel, cause));
  }
}

TEST_F(ModelFileTest, UnsoundNoiseEntryIsRefusedWithItsCause) {
  using E = stored::NoiseEntry;
  const std::vector<Damage<E>> damages{
      {"SNR", [](E& e) { e.set_snr_db(NAN); }},
      {"dimension", [](E& e) { e.mutable_pairs()->mutable_mean()->set_cols(3); }},
      {"does not fit", [](E& e) { e.clear_pairs(); }},
      {"not finite", [](E& e) { Fill(e.mutable_pairs()->mutable_mean(), INFINITY); }},
      {"too large", [](E& e) { Fill(e.mutable_pairs()->mutable_covariance(), 1e7); }},
      {"beyond 1e+08", [](E& e) { Fill(e.mutable_pairs()->mutable_mean(), 1e9); }},
      {"positive definite", [](E& e) { Fill(e.mutable_pairs()->mutable_covariance(), 0); }},
  };
  for (const auto& [cause, apply] : damages) {
    stored::NoiseModel damaged = model_.noise_models(0);
    apply(*damaged.mutable_entries(0));
    EXPECT_THAT(ParseNoiseModel(Seal(kNoiseFile, damaged.SerializeAsString())).status(),
                FailsWith(kInvalidNoiseModel, cause));
  }
}

TEST_F(ModelFileTest, FolderMustHoldSoundModelsOfDifferentNames) {
  const TemporaryFolder folder;
  const auto load = [&] { return LoadModels(folder.path()).status(); };
  EXPECT_THAT(load(), FailsWith(kFileError, "no *.model file"));
  folder.Write("a.model", model_file_);
  folder.Write("notes.txt", "");
  EXPECT_OK(load());
  folder.Write("b.model", model_file_);
  EXPECT_THAT(load(), FailsWith(kInvalidModel, "another file has a model named"));
  folder.Write("b.model", noise_file_);
  EXPECT_THAT(load(), FailsWith(kInvalidModel, "b.model: not an earmark-model file"));
}

}  // namespace
}  // namespace earmark
