#include "core/data/data_set.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>
#include <string_view>
#include <system_error>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "core/base/files.h"
#include "core/data/list_file.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;

using UtterancesById = std::map<std::string, Utterance, std::less<>>;

// A broken link counts, so that reading it fails instead of the list being ignored.
bool IsPresent(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

absl::Status Malformed(std::string_view form, const ListLine& line) {
  return Error(kInvalidDataSet, "expected \"{}\", but found {:?}", form, line.From(0));
}

absl::Status ListedTwice(std::string_view id) {
  return Error(kInvalidDataSet, "{:?} is listed twice", id);
}

absl::Status Add(const Utterance& utterance, UtterancesById& utterances) {
  const bool added = utterances.try_emplace(utterance.id, utterance).second;
  return added ? absl::OkStatus() : ListedTwice(utterance.id);
}

absl::StatusOr<UtterancesById> ReadRecordings(const fs::path& file) {
  UtterancesById recordings;
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) {
    if (line.fields.size() < 2) return Malformed("id path", line);
    std::string_view path = line.From(1);
    if (path.ends_with('|')) {
      return Error(kInvalidDataSet, "{:?} is a command, which is never run; list a file", path);
    }
    if (path.size() > 2 && path.starts_with('"') && path.ends_with('"')) {
      path = path.substr(1, path.size() - 2);
    }
    return Add({.id = std::string(line.fields[0]), .path = file.parent_path() / path}, recordings);
  }));
  return recordings;
}

std::optional<Segment> ParseSegment(std::string_view start, std::string_view end) {
  const auto parse = [](std::string_view text, double& seconds) {
    return absl::SimpleAtod({text.data(), text.size()}, &seconds) && std::isfinite(seconds);
  };
  Segment segment;
  if (!parse(start, segment.start_seconds) || !parse(end, segment.end_seconds)) return std::nullopt;
  if (segment.end_seconds == -1) segment.end_seconds = Segment{}.end_seconds;  // As in Kaldi.
  if (segment.start_seconds < 0 || segment.end_seconds <= segment.start_seconds)
    return std::nullopt;
  return segment;
}

absl::StatusOr<UtterancesById> ReadSegments(const fs::path& file,
                                            const UtterancesById& recordings) {
  UtterancesById utterances;
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) {
    if (line.fields.size() != 4) return Malformed("id recording start end", line);
    const auto recording = recordings.find(line.fields[1]);
    if (recording == recordings.end()) {
      return Error(kInvalidDataSet, "the recording {:?} is not in wav.scp", line.fields[1]);
    }
    const std::optional<Segment> segment = ParseSegment(line.fields[2], line.fields[3]);
    if (!segment) {
      return Error(kInvalidDataSet, "expected a start and a later end in seconds, but found {:?}",
                   line.From(2));
    }
    return Add(
        {.id = std::string(line.fields[0]), .path = recording->second.path, .segment = segment},
        utterances);
  }));
  return utterances;
}

absl::Status ReadSpeakers(const fs::path& file, UtterancesById& utterances) {
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) {
    if (line.fields.size() != 2) return Malformed("id speaker", line);
    const auto found = utterances.find(line.fields[0]);
    if (found == utterances.end()) {
      return Error(kInvalidDataSet, "{:?} is not in the data set", line.fields[0]);
    }
    if (!found->second.speaker.empty()) return ListedTwice(found->first);
    found->second.speaker = line.fields[1];
    return absl::OkStatus();
  }));
  for (const auto& [id, utterance] : utterances) {
    if (utterance.speaker.empty()) {
      return Error(kInvalidDataSet, "{} has no line for {:?}", file.string(), id);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<UtterancesById> ReadKaldiDirectory(const fs::path& directory) {
  ASSIGN_OR_RETURN(UtterancesById utterances, ReadRecordings(directory / "wav.scp"));
  if (const fs::path file = directory / "segments"; IsPresent(file)) {
    ASSIGN_OR_RETURN(utterances, ReadSegments(file, utterances));
  }
  if (const fs::path file = directory / "utt2spk"; IsPresent(file)) {
    RETURN_IF_ERROR(ReadSpeakers(file, utterances));
  } else {
    for (auto& [id, utterance] : utterances) utterance.speaker = id;
  }
  return utterances;
}

bool HasAudioExtension(const fs::path& path) {
  static constexpr auto kExtensions = std::to_array<std::string_view>(
      {".3gp", ".aac", ".aif", ".aifc", ".aiff", ".amr",  ".au",  ".awb", ".caf", ".flac", ".m4a",
       ".mka", ".mp3", ".mp4", ".oga",  ".ogg",  ".opus", ".sph", ".w64", ".wav", ".webm"});
  return std::ranges::contains(kExtensions, absl::AsciiStrToLower(path.extension().string()));
}

absl::StatusOr<UtterancesById> ReadSpeakerFolders(const fs::path& directory) {
  UtterancesById utterances;
  std::error_code cause;
  for (fs::recursive_directory_iterator entry(
           directory, fs::directory_options::follow_directory_symlink, cause);
       !cause && entry != std::default_sentinel; entry.increment(cause)) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (HasAudioExtension(path)) {
      if (entry.depth() == 0) {
        return Error(kInvalidDataSet, "{} is in no speaker's folder, and there is no wav.scp",
                     path.string());
      }
      const fs::path id = path.lexically_relative(directory);
      RETURN_IF_ERROR(
          Add({.id = id.string(), .speaker = id.begin()->string(), .path = path}, utterances));
    }
  }
  if (cause) return Error(kFileError, "cannot read {}: {}", directory.string(), cause.message());
  if (utterances.empty()) {
    return Error(kInvalidDataSet, "{} has neither a wav.scp nor folders of audio files",
                 directory.string());
  }
  return utterances;
}

}  // namespace

absl::StatusOr<std::vector<Utterance>> ReadDataSet(const fs::path& directory) {
  ASSIGN_OR_RETURN(UtterancesById utterances, IsPresent(directory / "wav.scp")
                                                  ? ReadKaldiDirectory(directory)
                                                  : ReadSpeakerFolders(directory));
  return utterances | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

absl::StatusOr<Audio> LoadAudio(const Utterance& utterance, const AudioLimits& limits) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(utterance.path));
  return InContext(utterance.path.string(),
                   Decode({.bytes = bytes, .segment = utterance.segment}, limits));
}

}  // namespace earmark
