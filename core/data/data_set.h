// Collections of recordings on disk. docs/data.md describes their layouts.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/audio/audio.h"
#include "core/audio/decode.h"
#include "core/base/status.h"

namespace earmark {

struct Utterance {
  std::string id;
  std::string speaker;
  std::filesystem::path path;
  std::optional<Segment> segment;  // Absent for the whole recording.
  // In place of the path: a command that prints the audio, or a vector that was made of it.
  std::string command;
  std::vector<float> vector;

  bool operator==(const Utterance&) const = default;
};

// The utterances of a Kaldi data directory, of recordings or of vectors, or of a folder that has a
// folder per speaker; sorted by id. No audio is opened.
absl::StatusOr<std::vector<Utterance>> ReadDataSet(const std::filesystem::path& directory);

// One channel at the recording's own rate. An error names the file.
absl::StatusOr<Audio> LoadAudio(const Utterance& utterance, const AudioLimits& limits = {});

}  // namespace earmark
