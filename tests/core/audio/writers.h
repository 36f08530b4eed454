// Audio files from the programs that users' files often come from.
#pragma once

#include <cstdlib>
#include <format>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "core/audio/wav.h"
#include "core/base/files.h"
#include "tests/support/folders.h"

namespace earmark {

// What a shell command writes in a folder where "in" is `audio` as a WAV file. Its last argument
// is "out" for a file or "-" for a pipe.
inline std::string WrittenBy(std::string_view command, const Audio& audio) {
  const TemporaryFolder folder;
  folder.Write("in", EncodeWav(audio).value());
  const std::string line = std::format("cd '{}' && {}{}", folder.path().string(), command,
                                       command.ends_with(" -") ? " >out" : "");
  // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c,concurrency-mt-unsafe)
  EXPECT_EQ(std::system(line.c_str()), 0) << line;
  return ReadFile(folder.path() / "out").value();
}

inline std::string WrittenByFfmpeg(std::string_view arguments, const Audio& audio) {
  return WrittenBy(std::format("ffmpeg -v error -y -nostdin {}", arguments), audio);
}

}  // namespace earmark
