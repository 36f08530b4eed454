#include "client/cli/inputs.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/cli/report.h"

namespace earmark::client {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

v1::Audio AudioOf(const std::string& path, const InputOptions& options = {}) {
  return ParseInput(path, "bytes", options).value().audio();
}

std::string ErrorOf(const Result<v1::Input>& input) { return input ? "" : input.error().message; }

TEST(ParseInput, KnowsHeaderlessAudioByItsExtensionInAnyCase) {
  EXPECT_EQ(AudioOf("a.g722").raw_format().encoding(), v1::RawFormat::G722);
  EXPECT_EQ(AudioOf("a.g722").raw_format().sample_rate_hz(), 16'000);
  EXPECT_EQ(AudioOf("A.ULAW").raw_format().encoding(), v1::RawFormat::ULAW);
  EXPECT_EQ(AudioOf("a.alaw").raw_format().sample_rate_hz(), 8'000);
  EXPECT_FALSE(AudioOf("a.ulaw.backup").has_raw_format());
}

TEST(ParseInput, AppliesTheFormatFlagOnlyWhereTheNameDoesNotSay) {
  const InputOptions options{.format = "alaw"};
  EXPECT_EQ(AudioOf("-", options).raw_format().encoding(), v1::RawFormat::ALAW);
  EXPECT_EQ(AudioOf("call.raw", options).raw_format().encoding(), v1::RawFormat::ALAW);
  EXPECT_EQ(AudioOf("call.ulaw", options).raw_format().encoding(), v1::RawFormat::ULAW);
  EXPECT_FALSE(AudioOf("call.wav", options).has_raw_format());
}

TEST(ParseInput, NeverGuessesTheRateOfPcm) {
  EXPECT_THAT(ErrorOf(ParseInput("a.s16le", "bytes", {})), HasSubstr("--sample-rate-hz"));
  EXPECT_EQ(AudioOf("a.s16le", {.sample_rate_hz = 44'100}).raw_format().sample_rate_hz(), 44'100);
}

TEST(ParseInput, ReadsAVectorHoweverItWasSaved) {
  for (const char* text :
       {"1 -2.5 300", "1\r\n-2.5\r\n\r\n3e2\r\n", "1,-2.5,+300\n", "1;-2.5;300", "[1, -2.5, 300]",
        "utterance-7  [ 1 -2.5 300 ]\n", "\xEF\xBB\xBF\"1\"\t\"-2.5\"\t\"300\""}) {
    const Result<v1::Input> input = ParseInput("a.vector", text, {});
    ASSERT_EQ(ErrorOf(input), "") << text;
    EXPECT_THAT(input->vector().values(), ElementsAre(1, -2.5, 300)) << text;
  }
}

TEST(ParseInput, NamesWhatIsNotANumber) {
  EXPECT_THAT(ErrorOf(ParseInput("a.vector", "1 two 3", {})), HasSubstr(R"(value 2 is "two")"));
  EXPECT_THAT(ErrorOf(ParseInput("a.vector", "a [ 1 ]\nb [ 2 ]", {})), HasSubstr(R"(is "b")"));
}

TEST(ParseInput, ReadsAVoiceprintInBothFormsThatExtractWrites) {
  v1::ExtractResponse made;
  made.mutable_voiceprint()->set_format_version(1);
  made.mutable_voiceprint()->add_recordings()->add_vectors()->add_values(1.0F / 3);
  const std::string saved = made.voiceprint().SerializeAsString();
  for (const std::string& contents : {saved, ToJson(made)}) {
    EXPECT_EQ(ParseInput("a.voiceprint", contents, {}).value().voiceprint().SerializeAsString(),
              saved);
  }
  EXPECT_THAT(ErrorOf(ParseInput("a.voiceprint", saved.substr(0, saved.size() - 1), {})),
              HasSubstr("not a voiceprint"));
}

}  // namespace
}  // namespace earmark::client
