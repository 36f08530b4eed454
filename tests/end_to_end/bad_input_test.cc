// Bad input names its cause, is never accepted, and leaves the server and the store as they were.
#include "client/client.h"
#include "tests/end_to_end/fixture.h"

namespace earmark {
namespace {

using testing::HasSubstr;

class BadInput : public EndToEnd {
 protected:
  void SetUp() override {
    EndToEnd::SetUp();
    EnrollAllison();
    store_before_ = StoreContents();
  }

  void TearDown() override {
    EXPECT_TRUE(StoreContents() == store_before_);
    EXPECT_THAT(Earmark({"verify", "allison", good}), Exits(kSuccess, "ACCEPT"));
  }

  // Tries `bad` in every place where a file can stand. Trials end with `trial_status`.
  void ExpectRefused(const std::string& bad, const std::string& cause, int trial_status = kFailed) {
    for (const Words& trial : std::vector<Words>{{"verify", "allison", bad},
                                                 {"compare", good, bad},
                                                 {"compare", bad, good},
                                                 {"compare", bad, bad}}) {
      EXPECT_THAT(Earmark(trial), Exits(trial_status, cause)) << testing::PrintToString(trial);
    }
    for (const Words& other : std::vector<Words>{{"enroll", "allison", good, bad},
                                                 {"enroll", "newcomer", bad, good},
                                                 {"extract", bad}}) {
      const Outcome outcome = Earmark(other);
      EXPECT_THAT(outcome, Exits(kFailed, cause)) << testing::PrintToString(other);
      EXPECT_THAT(outcome.err, HasSubstr(bad));
      EXPECT_EQ(outcome.out, "");
    }
  }

  // As many values as the widest model has dimensions.
  std::string VectorEndingIn(const std::string& last) const {
    const int dimension =
        client::Client({.server = address}).GetServerInfo().value().models(0).dimension();
    std::string text;
    for (int i = 1; i < dimension; ++i) text += "0.5 ";
    return File("bad.vector", text + last);
  }

  const std::string good = Recording(Voice::kAllison, 12, 1);

 private:
  std::string store_before_;
};

TEST_F(BadInput, EmptyFile) { ExpectRefused(File("bad.wav", ""), "empty"); }

TEST_F(BadInput, CutOffFile) {
  const std::string whole = Wav(Voice::kAllison, 12, 1);
  ExpectRefused(File("bad.wav", whole.substr(0, whole.size() / 2)), "DAMAGED_AUDIO");
}

TEST_F(BadInput, FileThatIsNotAudio) {
  ExpectRefused(File("bad.wav", "<html><body>404 Not Found</body></html>"), "UNSUPPORTED_AUDIO");
}

TEST_F(BadInput, RecordingWithoutSpeech) {
  ExpectRefused(File("bad.wav", SilentWav()), "NO_SPEECH", kInconclusive);
}

TEST_F(BadInput, VectorOfTheWrongSize) {
  ExpectRefused(VectorEndingIn("1 2"), "values, and model");
}

TEST_F(BadInput, VectorThatIsNotFinite) {
  ExpectRefused(VectorEndingIn("nan"), "NaN");
  ExpectRefused(VectorEndingIn("inf"), "infinite");
}

TEST_F(BadInput, UnknownSpeaker) {
  EXPECT_THAT(Earmark({"verify", "Allison", good}),
              Exits(kFailed, "(SPEAKER_NOT_FOUND)\nEnrol them with `earmark enroll"));
}

TEST_F(BadInput, IdThatBreaksTheRules) {
  for (const std::string& id : Words{"", std::string(257, 'a'), "two\nlines"}) {
    EXPECT_THAT(Earmark({"enroll", id, good}), Exits(kFailed, "INVALID_SPEAKER_ID")) << id;
  }
  EXPECT_THAT(Earmark({"verify", std::string(256, 'a'), good}), Exits(kFailed, "NOT_FOUND"));
}

TEST_F(BadInput, OptionThatBreaksTheRules) {
  for (const auto& [flag, value, named] : {std::tuple{"--iterations", "9", "iterations"},
                                           {"--iterations", "0", "iterations"},
                                           {"--false-accept-rate", "0", "false_accept_rate"},
                                           {"--false-accept-rate", "nan", "false_accept_rate"},
                                           {"--model", "absent", "absent"},
                                           {"--noise-model", "absent", "absent"},
                                           {"--channel", "2", "channel"}}) {
    EXPECT_THAT(Earmark({"verify", "allison", good, flag, value}), Exits(kFailed, named));
  }
}

}  // namespace
}  // namespace earmark
