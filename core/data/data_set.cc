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
#include "core/data/command.h"
#include "core/data/list_file.h"
#include "core/data/vector_file.h"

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
      RETURN_IF_ERROR(CheckCommandsAllowed(path));
      path.remove_suffix(1);
      return Add({.id = std::string(line.fields[0]), .command = std::string(path)}, recordings);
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
    Utterance part = recording->second;
    part.id = line.fields[0];
    part.segment = segment;
    return Add(part, utterances);
  }));
  return utterances;
}

absl::Status ReadSpeakers(const fs::path& file, UtterancesById& utterances) {
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) {
    if (line.fields.size() < 2) return Malformed("id speaker", line);
    const auto found = utterances.find(line.Between(0, line.fields.size() - 1));
    if (found == utterances.end() && line.fields.size() > 2) return Malformed("id speaker", line);
    if (found == utterances.end()) {
      return Error(kInvalidDataSet, "{:?} is not in the data set", line.fields[0]);
    }
    if (!found->second.speaker.empty()) return ListedTwice(found->first);
    found->second.speaker = line.fields.back();
    return absl::OkStatus();
  }));
  for (const auto& [id, utterance] : utterances) {
    if (utterance.speaker.empty()) {
      return Error(kInvalidDataSet, "{} has no line for {:?}", file.string(), id);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<UtterancesById> ReadAudioList(const fs::path& file) {
  ASSIGN_OR_RETURN(UtterancesById recordings, ReadRecordings(file));
  const fs::path segments = file.parent_path() / "segments";
  return IsPresent(segments) ? ReadSegments(segments, recordings) : recordings;
}

absl::StatusOr<UtterancesById> ReadVectorList(const fs::path& file) {
  ASSIGN_OR_RETURN(std::vector<NamedVector> vectors, ReadVectors(file));
  if (vectors.empty()) return Error(kInvalidDataSet, "{} is empty", file.string());
  const std::size_t size = vectors.front().values.size();
  UtterancesById utterances;
  for (auto& [id, values] : vectors) {
    if (values.empty() || values.size() != size) {
      return Error(kInvalidDataSet, "{}: {:?} has {} values, and the first vector {}",
                   file.string(), id, values.size(), size);
    }
    RETURN_IF_ERROR(
        InContext(file.string(), Add({.id = id, .vector = std::move(values)}, utterances)));
  }
  return utterances;
}

absl::StatusOr<UtterancesById> ReadKaldiDirectory(const fs::path& list) {
  const fs::path directory = list.parent_path();
  ASSIGN_OR_RETURN(UtterancesById utterances,
                   list.stem() == "wav" ? ReadAudioList(list) : ReadVectorList(list));
  if (const fs::path file = directory / "utt2spk"; IsPresent(file)) {
    RETURN_IF_ERROR(ReadSpeakers(file, utterances));
  } else {
    for (auto& [id, utterance] : utterances) utterance.speaker = id;
  }
  return utterances;
}

// Wave64 cannot be decoded, and is listed so that such a file is named and not passed over.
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
  std::vector<std::string_view> lists{"wav.scp", "vectors.ark", "vectors.txt", "vectors.npy"};
  std::erase_if(lists, [&](std::string_view name) { return !IsPresent(directory / name); });
  if (lists.size() > 1)
    return Error(kInvalidDataSet, "{} has {:n}; keep one", directory.string(), lists);
  ASSIGN_OR_RETURN(UtterancesById utterances, lists.empty()
                                                  ? ReadSpeakerFolders(directory)
                                                  : ReadKaldiDirectory(directory / lists.front()));
  return utterances | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

absl::StatusOr<Audio> LoadAudio(const Utterance& utterance, const AudioLimits& limits) {
  if (!utterance.vector.empty())
    return Error(kInvalidDataSet, "{:?} is a vector, and this needs audio", utterance.id);
  const bool is_file = utterance.command.empty();
  ASSIGN_OR_RETURN(const std::string bytes,
                   is_file ? ReadFile(utterance.path) : OutputOf(utterance.command));
  return InContext(is_file ? utterance.path.string() : utterance.command,
                   Decode({.bytes = bytes, .segment = utterance.segment}, limits));
}

}  // namespace earmark
