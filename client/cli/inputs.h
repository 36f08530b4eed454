// Turns the files of a command line into the inputs of a request.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/client.h"

namespace earmark::client {

// What a file cannot say for itself.
struct InputOptions {
  // One of FormatNames(), for files whose extension is not known. By default they are audio files.
  std::string format;
  // For headerless audio.
  std::optional<int> sample_rate_hz;
  std::optional<int> channels;
  // For all audio.
  std::optional<int> channel;
  // For i-vectors.
  std::optional<float> speech_seconds;
  std::optional<float> snr_db;
};

std::vector<std::string> FormatNames();

// The input in `contents`, which came from the file at `path`.
Result<v1::Input> ParseInput(const std::string& path, std::string contents,
                             const InputOptions& options);

// All but the content of the audio at `path`.
Result<v1::Audio> DescribeAudio(const std::string& path, const InputOptions& options);

// Whatever the file's extension.
Result<v1::Voiceprint> ReadVoiceprint(const std::string& path);

Result<std::vector<v1::Input>> ReadInputs(std::span<const std::string> paths,
                                          const InputOptions& options);

}  // namespace earmark::client
