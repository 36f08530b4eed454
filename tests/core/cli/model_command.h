// earmark-model, as a real process.
#pragma once

#include <string>

#include "core/audio/wav.h"
#include "core/base/files.h"
#include "tests/end_to_end/process.h"
#include "tests/support/status_matchers.h"

namespace earmark {

class ModelCommand : public testing::Test {
 protected:
  static Outcome Run(Words words) {
    words.insert(words.begin(), EARMARK_MODEL_COMMAND);
    return Process(words).Wait();
  }

  static Outcome ExpectSuccess(const Words& words) {
    Outcome outcome = Run(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  }

  static void ExpectFailure(const Words& words, const std::string& cause) {
    const Outcome outcome = Run(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
  }

  [[nodiscard]] std::string Path(std::string_view name) const { return folder_.path() / name; }
  [[nodiscard]] std::string Read(std::string_view name) const {
    return ReadFile(Path(name)).value();
  }
  void Save(std::string_view name, const Audio& audio) const {
    folder_.Write(name, EncodeWav(audio).value());
  }

  const TemporaryFolder folder_;
};

}  // namespace earmark
