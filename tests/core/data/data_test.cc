#include <filesystem>
#include <format>
#include <map>
#include <string>
#include <vector>

#include "core/audio/wav.h"
#include "core/base/files.h"
#include "core/data/data_set.h"
#include "core/data/list_file.h"
#include "core/data/trials.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using testing::ElementsAre;

class DataTest : public testing::Test {
 protected:
  absl::StatusOr<std::vector<Utterance>> Read(const std::map<std::string, std::string>& files) {
    std::filesystem::remove_all(root());
    for (const auto& [name, contents] : files) folder_.Write(name, contents);
    return ReadDataSet(root());
  }

  [[nodiscard]] std::filesystem::path TrialsFile(std::string_view text) const {
    return folder_.Write("trials", text);
  }

  [[nodiscard]] const std::filesystem::path& root() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

auto IsInvalid(const std::string& text) { return FailsWith(kInvalidDataSet, text); }

TEST_F(DataTest, ReadsAKaldiDirectoryHoweverItWasSaved) {
  for (const char* list : {"b /x/b.wav\na my  take.wav\n", "a\tmy  take.wav\rb\t/x/b.wav",
                           "\xEF\xBB\xBF"
                           "a  my  take.wav \r\n\r\n \t\r\n b /x/b.wav\r\n",
                           "a \"my  take.wav\"\nb /x/b.wav\n"}) {
    ASSERT_OK_AND_ASSIGN(const auto set, Read({{"wav.scp", list}, {"utt2spk", "a s\r\nb\tt\r\n"}}));
    EXPECT_THAT(set, ElementsAre(Utterance{"a", "s", root() / "my  take.wav"},
                                 Utterance{"b", "t", "/x/b.wav"}));
  }
}

TEST_F(DataTest, LoadsSegmentsEachAsItsOwnSpeakerWithoutUtt2spk) {
  const Audio speech = Speech(Voice::kCarlo, 3);
  ASSERT_OK_AND_ASSIGN(const auto set, Read({{"wav.scp", "r r.wav\nbad bad.wav"},
                                             {"segments", "a r 0.5 1\nb r 2 -1\nc bad 0 1"},
                                             {"r.wav", EncodeWav(speech).value()},
                                             {"bad.wav", ""}}));
  ASSERT_EQ(set.size(), 3);
  EXPECT_EQ(set[0], (Utterance{"a", "a", root() / "r.wav", Segment{0.5, 1}}));
  EXPECT_EQ(LoadAudio(set[1]).value().samples,
            std::vector(speech.samples.end() - speech.sample_rate_hz, speech.samples.end()));
  EXPECT_THAT(LoadAudio(set[2]), FailsWith(kEmptyAudio, "bad.wav"));
}

TEST_F(DataTest, NamesTheFileAndLineOfAFault) {
  const auto with = [&](const std::string& name, const std::string& text) {
    return Read({{"wav.scp", "a a.wav\nb b.wav\n"}, {name, text}});
  };
  EXPECT_THAT(Read({{"wav.scp", "a a.wav\n\na b.wav"}}),
              IsInvalid("wav.scp:3: \"a\" is listed twice"));
  EXPECT_THAT(Read({{"wav.scp", "a a.wav\r\nb\r\n"}}), IsInvalid("wav.scp:2: expected"));
  EXPECT_THAT(Read({{"wav.scp", "a sox a.wav -t wav - | "}}), IsInvalid("is a command"));
  EXPECT_THAT(Read({{"wav.scp", "\n"}}), IsInvalid("wav.scp is empty"));
  EXPECT_THAT(Read({{"wav.scp", std::string("a\0 \0b\0", 6)}}), MessageContains("UTF-8"));
  EXPECT_THAT(with("utt2spk", "a s\nc s"), IsInvalid("utt2spk:2: \"c\" is not in"));
  EXPECT_THAT(with("utt2spk", "a s\na t"), IsInvalid("utt2spk:2: \"a\" is listed twice"));
  EXPECT_THAT(with("utt2spk", "a s"), IsInvalid("utt2spk has no line for \"b\""));
  for (const char* line : {"v c 0 1", "v a 0", "v a 2 1", "v a 0,5 1", "v a nan 1", "u a 1 2"}) {
    EXPECT_THAT(with("segments", std::format("u a 0 1\n{}", line)), IsInvalid("segments:2:"))
        << line;
  }
}

TEST_F(DataTest, ReadsAFolderPerSpeaker) {
  ASSERT_OK_AND_ASSIGN(const auto set, Read({{"t/day 1/a.WAV", ""},
                                             {"s/a.flac", ""},
                                             {"s/._a.flac", ""},
                                             {"s/notes.txt", ""},
                                             {".trash/b.wav", ""},
                                             {"README", ""}}));
  EXPECT_THAT(set, ElementsAre(Utterance{"s/a.flac", "s", root() / "s/a.flac"},
                               Utterance{"t/day 1/a.WAV", "t", root() / "t/day 1/a.WAV"}));
  EXPECT_EQ(ReadDataSet(root() / "").value(), set);
  EXPECT_THAT(Read({{"a.wav", ""}}), IsInvalid("no speaker's folder"));
  EXPECT_THAT(Read({{"README", ""}}), IsInvalid("neither"));
  EXPECT_THAT(ReadDataSet(root() / "absent"), FailsWith(kFileError, "absent"));
}

TEST_F(DataTest, ReadsTrialsWithTheLabelLastFirstOrAbsent) {
  const std::vector<Utterance> set{{.id = "1"}, {.id = "a"}, {.id = "b"}, {.id = "c"}};
  for (const char* text : {"1 b target\n1 c nontarget\n", "1\tb\tTARGET\r\n\r\n1\tc\tNonTarget",
                           "1 1 b\n0 1 c\n", "1 b 1\n1 c 0"}) {
    ASSERT_OK_AND_ASSIGN(const auto trials, ReadTrials(TrialsFile(text), set));
    EXPECT_THAT(trials, ElementsAre(Trial{"1", "b", true}, Trial{"1", "c", false})) << text;
  }
  EXPECT_THAT(ReadTrials(TrialsFile("a b"), set).value(), ElementsAre(Trial{"a", "b"}));
}

TEST_F(DataTest, ReadsTrialsOfIdsWithSpacesUnlessTheyPartInTwoWays) {
  std::vector<Utterance> set{{.id = "s/day 1.wav"}, {.id = "t u/1 b.wav"}};
  for (const char* text : {"1 s/day 1.wav t u/1 b.wav", "s/day 1.wav\tt u/1 b.wav\tTarget\r\n"}) {
    EXPECT_THAT(ReadTrials(TrialsFile(text), set).value(),
                ElementsAre(Trial{set[0].id, set[1].id, true}));
  }
  set = {{.id = "a"}, {.id = "a b"}, {.id = "b c"}, {.id = "c"}};
  EXPECT_THAT(ReadTrials(TrialsFile("a b c"), set), IsInvalid("more than one way"));
}

TEST_F(DataTest, NamesTheLineOfABadTrial) {
  const std::vector<Utterance> set{{.id = "a"}, {.id = "b"}};
  for (const char* line : {"b a", "b a maybe", "1 b a", "b a 1 x", "a b nontarget", "a c target"}) {
    EXPECT_THAT(ReadTrials(TrialsFile(std::format("a b target\n{}", line)), set),
                IsInvalid("trials:2:"))
        << line;
  }
}

TEST(DataSet, ReadsTheSharedDevelopmentSet) {
  SKIP_WITHOUT_SHARED();
  ASSERT_OK_AND_ASSIGN(const auto set, ReadDataSet(SharedFolder() / "speech/dev"));
  ASSERT_OK_AND_ASSIGN(const auto trials, ReadTrials(SharedFolder() / "speech/dev/trials", set));
  EXPECT_EQ(trials.size(), 47'962);
  EXPECT_EQ(std::ranges::count(trials, true, &Trial::is_target), 1707);
  EXPECT_OK(LoadAudio(set.front()));
}

}  // namespace
}  // namespace earmark
