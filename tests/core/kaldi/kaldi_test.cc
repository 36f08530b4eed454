// A system that Kaldi trained, against Kaldi's own results. See make-system.
#include <filesystem>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/data/vector_file.h"
#include "core/kaldi/files.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark::kaldi {
namespace {

namespace fs = std::filesystem;

class KaldiTest : public testing::Test {
 protected:
  KaldiTest() { fs::copy(EARMARK_KALDI_SYSTEM, folder_.path()); }

  [[nodiscard]] std::string Read(const char* name) const {
    return ReadFile(fs::path(EARMARK_KALDI_SYSTEM) / name).value();
  }

  const TemporaryFolder folder_;
  const std::vector<NamedVector> expected_ =
      ReadVectors(EARMARK_KALDI_SYSTEM "/expected.txt").value();
};

Vector ValuesOf(const NamedVector& vector) {
  return Vector::Map(vector.values.data(), std::ssize(vector.values));
}

TEST_F(KaldiTest, GivesKaldisVectors) {
  ASSERT_OK_AND_ASSIGN(const System system, ReadSystem(folder_.path()));
  ASSERT_EQ(expected_.size(), 2);
  for (const NamedVector& theirs : expected_) {
    const Audio audio = Prompt(theirs.id + "/demo-nogo.g722");
    const Vector ours = system.total_variability.Extract(system.front_end.Collect(audio.samples));
    EXPECT_LT((ours - ValuesOf(theirs)).norm(), 0.05 * ours.norm()) << ours.transpose();
  }
}

TEST_F(KaldiTest, GivesKaldisScore) {
  const Backend backend = ReadSystem(folder_.path()).value().backend;
  const auto project = [&](int i) {
    return backend.Project(backend.Normalize(ValuesOf(expected_[i])));
  };
  EXPECT_NEAR(RawScore(project(0), project(1)), std::stod(Read("score")), 0.01);
}

TEST_F(KaldiTest, RefusesByNameWhatItCannotHonour) {
  for (const std::string option : {"--htk-compat=true", "--vtln-low=80", "--window-type=sine"}) {
    folder_.Write("mfcc.conf", Read("mfcc.conf") + option + " # a remark\r\n");
    EXPECT_THAT(ReadSystem(folder_.path()), MessageContains(option));
  }
  folder_.Write("mfcc.conf", "--num-ceps=8");
  EXPECT_THAT(ReadSystem(folder_.path()), MessageContains("is for 14 features"));
  folder_.Write("mfcc.conf", Read("mfcc.conf"));
  fs::remove(folder_.path() / "final.ie");
  EXPECT_THAT(ReadSystem(folder_.path()), MessageContains("final.ie"));
}

TEST_F(KaldiTest, NamesAFileThatIsCutShort) {
  Random random(1);
  for (const char* name : {"final.ubm", "final.ie", "mean.vec", "transform.mat", "plda"}) {
    const std::string whole = Read(name);
    for (int round = 0; round < 10; ++round) {
      folder_.Write(name, whole.substr(0, random.Below(whole.size() * 2 / 3)));
      EXPECT_THAT(ReadSystem(folder_.path()), MessageContains(name));
    }
    folder_.Write(name, whole);
  }
}

}  // namespace
}  // namespace earmark::kaldi
