#include "client/cli/inputs.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <format>
#include <ranges>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/json_util.h>

#include "client/cli/files.h"

namespace earmark::client {
namespace {

enum class Kind : std::uint8_t { kAudioFile, kSamples, kVector, kVoiceprint };

struct Format {
  std::string_view name;
  std::string_view extensions;
  Kind kind;
  v1::RawFormat::Encoding encoding = v1::RawFormat::ENCODING_UNSPECIFIED;
  int usual_rate_hz = 0;
};

// The server recognises an audio file by its contents. Its extensions are here only so that
// --format, given for another file, does not apply to it.
constexpr auto kFormats = std::to_array<Format>({
    {"audio", ".wav .flac .mp3 .m4a .mp4 .aac .amr .ogg .opus .webm .aif .aiff .au .caf .sph",
     Kind::kAudioFile},
    {"pcm_s16le", ".s16le", Kind::kSamples, v1::RawFormat::PCM_S16LE},
    {"pcm_f32le", ".f32le", Kind::kSamples, v1::RawFormat::PCM_F32LE},
    {"ulaw", ".ulaw .ul .mulaw", Kind::kSamples, v1::RawFormat::ULAW, 8'000},
    {"alaw", ".alaw .al", Kind::kSamples, v1::RawFormat::ALAW, 8'000},
    {"g722", ".g722", Kind::kSamples, v1::RawFormat::G722, 16'000},
    {"vector", ".vector .vec", Kind::kVector},
    {"voiceprint", ".voiceprint", Kind::kVoiceprint},
});

const Format& FormatOf(const std::string& path, std::string_view fallback) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  for (const Format& format : kFormats) {
    for (const auto known : std::views::split(format.extensions, ' ')) {
      if (std::string_view(known) == extension) return format;
    }
  }
  const auto* named = std::ranges::find(kFormats, fallback, &Format::name);
  return named == kFormats.end() ? kFormats.front() : *named;
}

// Numbers in a row or a column, a JSON array, or Kaldi's "name [ 1 2 3 ]".
Result<v1::Input> ParseVector(const std::string& path, absl::string_view text,
                              const InputOptions& options) {
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");  // A byte order mark.
  if (const std::size_t bracket = text.find('['); bracket != absl::string_view::npos) {
    text.remove_prefix(bracket + 1);
  }
  v1::Input input;
  v1::BareVector& vector = *input.mutable_vector();
  for (const absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \t\r\n,;\"]"), absl::SkipEmpty())) {
    float value = 0;
    if (!absl::SimpleAtof(word, &value)) {
      return FileError(path,
                       std::format("value {} is {:?}, but a vector holds only numbers",
                                   vector.values_size() + 1, std::string(word.substr(0, 20))));
    }
    vector.add_values(value);
  }
  if (options.speech_seconds) vector.set_speech_seconds(*options.speech_seconds);
  if (options.snr_db) vector.set_snr_db(*options.snr_db);
  return input;
}

// What `extract` saves, or what it prints with --json.
Result<v1::Input> ParseVoiceprint(const std::string& path, const std::string& contents) {
  v1::ExtractResponse saved;
  const bool parsed = contents.starts_with('{')
                          ? google::protobuf::util::JsonStringToMessage(contents, &saved).ok()
                          : saved.mutable_voiceprint()->ParseFromString(contents);
  if (!parsed) return FileError(path, "it is not a voiceprint; make one with `earmark extract`");
  v1::Input input;
  input.mutable_voiceprint()->Swap(saved.mutable_voiceprint());
  return input;
}

}  // namespace

std::vector<std::string> FormatNames() {
  return {std::from_range, kFormats | std::views::transform([](const Format& format) {
                             return std::string(format.name);
                           })};
}

Result<v1::Input> ParseInput(const std::string& path, std::string contents,
                             const InputOptions& options) {
  if (contents.empty()) return FileError(path, "it is empty");
  const Format& format = FormatOf(path, options.format);
  if (format.kind == Kind::kVector) return ParseVector(path, contents, options);
  if (format.kind == Kind::kVoiceprint) return ParseVoiceprint(path, contents);
  return DescribeAudio(path, options).transform([&](v1::Audio audio) {
    audio.set_content(std::move(contents));
    v1::Input input;
    *input.mutable_audio() = std::move(audio);
    return input;
  });
}

Result<v1::Audio> DescribeAudio(const std::string& path, const InputOptions& options) {
  const Format& format = FormatOf(path, options.format);
  v1::Audio audio;
  if (options.channel) audio.set_channel(*options.channel);
  if (format.kind == Kind::kAudioFile) return audio;
  if (format.kind != Kind::kSamples) {
    return FileError(path, std::format("it is a {}, and only audio will do", format.name));
  }
  if (!options.sample_rate_hz && format.usual_rate_hz == 0) {
    return FileError(
        path, "headerless PCM does not state its sample rate; give it with --sample-rate-hz");
  }
  v1::RawFormat& raw = *audio.mutable_raw_format();
  raw.set_encoding(format.encoding);
  raw.set_sample_rate_hz(options.sample_rate_hz.value_or(format.usual_rate_hz));
  if (options.channels) raw.set_channels(*options.channels);
  return audio;
}

Result<v1::Voiceprint> ReadVoiceprint(const std::string& path) {
  return ReadAll(path)
      .and_then([&](const std::string& contents) { return ParseVoiceprint(path, contents); })
      .transform([](const v1::Input& input) { return input.voiceprint(); });
}

Result<std::vector<v1::Input>> ReadInputs(std::span<const std::string> paths,
                                          const InputOptions& options) {
  if (std::ranges::count(paths, kStandardInput) > 1) {
    return FileError(std::string(kStandardInput), "it can be read only once");
  }
  std::vector<v1::Input> inputs;
  for (const std::string& path : paths) {
    Result<v1::Input> input = ReadAll(path).and_then(
        [&](std::string contents) { return ParseInput(path, std::move(contents), options); });
    if (!input) return std::unexpected(input.error());
    inputs.push_back(*std::move(input));
  }
  return inputs;
}

}  // namespace earmark::client
