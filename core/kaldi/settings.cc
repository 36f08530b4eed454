#include "core/kaldi/settings.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/text_format.h>

#include "core/base/checks.h"
#include "core/data/kaldi_reader.h"

namespace earmark::kaldi {
namespace {

constexpr const char* kDefaults = R"(
  sample_frequency: 16000 frame_length: 25 frame_shift: 10 snip_edges: true
  remove_dc_offset: true preemphasis_coefficient: 0.97 window_type: "povey"
  num_mel_bins: 23 low_freq: 20 num_ceps: 13 cepstral_lifter: 22 use_energy: true
  vad_energy_threshold: 5.5 vad_energy_mean_scale: 0.5 vad_proportion_threshold: 0.6
  delta_order: 2 delta_window: 2 cmn_window: 300)";

// Dither is random, and far below any speech. The others are about rates, which Earmark converts.
constexpr auto kIgnored =
    std::to_array<std::string_view>({"dither", "allow_downsample", "allow_upsample"});

bool IsAlwaysSo(const std::string& name, const std::string& value) {
  static const std::map<std::string, std::string> fixed{
      {"raw_energy", "true"}, {"round_to_power_of_two", "true"},
      {"center", "true"},     {"htk_compat", "false"},
      {"norm_vars", "false"}, {"subtract_mean", "false"}};
  return fixed.contains(name) && fixed.at(name) == value;
}

absl::Status ApplyOption(const std::string& option, Settings& settings) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::AsciiStrToLower(option), absl::MaxSplits('=', 1));
  const std::string name = absl::StrReplaceAll(absl::StripPrefix(parts.first, "--"), {{"-", "_"}});
  const std::string value = option.contains('=') ? parts.second : "true";
  if (std::ranges::contains(kIgnored, name) || IsAlwaysSo(name, value)) return absl::OkStatus();
  const auto* field = Settings::descriptor()->FindFieldByName(name);
  if (field == nullptr || field->is_repeated()) {
    return Error(kInvalidKaldiFile, "Earmark cannot honour {:.64?}", option);
  }
  const bool is_text = field->type() == google::protobuf::FieldDescriptor::TYPE_STRING;
  const google::protobuf::LogSilencer no_log;
  if (google::protobuf::TextFormat::ParseFieldValueFromString(
          is_text ? std::format("{:?}", value) : value, field, &settings)) {
    return absl::OkStatus();
  }
  return Error(kInvalidKaldiFile, "{:.64?} needs a value of type {}", option, field->type_name());
}

}  // namespace

Settings DefaultSettings() {
  Settings settings;
  google::protobuf::TextFormat::ParseFromString(kDefaults, &settings);
  return settings;
}

absl::Status ApplyOptions(std::string_view text, Settings& settings) {
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    const std::vector<std::string> options =
        absl::StrSplit(line.substr(0, line.find('#')), absl::ByAnyChar(" \t"), absl::SkipEmpty());
    for (const std::string& option : options) RETURN_IF_ERROR(ApplyOption(option, settings));
  }
  return absl::OkStatus();
}

absl::Status ApplyColumns(std::string_view text, Settings& settings) {
  constexpr int kMostColumns = 1'000;
  const std::vector<std::string> ranges = absl::StrSplit(
      absl::string_view(text.data(), text.size()), absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
  for (const std::string& range : ranges) {
    const std::vector<std::string> ends = absl::StrSplit(range, absl::MaxSplits('-', 1));
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
        last < first || last > kMostColumns) {
      return Error(kInvalidKaldiFile, "{:.32?} is no column, and no range such as 0-19", range);
    }
    for (int column = first; column <= last; ++column) settings.add_columns(column);
  }
  return absl::OkStatus();
}

absl::Status Validate(const Settings& s) {
  absl::Status status;
  const auto check = [&](std::string_view option, double value, double lowest, double highest) {
    status.Update(CheckRange(kInvalidKaldiFile, option, value, lowest, highest));
  };
  const float nyquist = s.sample_frequency() / 2;
  check("--sample-frequency", s.sample_frequency(), 8'000, 48'000);
  check("--frame-length", s.frame_length(), 10, 100);
  check("--frame-shift", s.frame_shift(), 5, 100);
  check("--preemphasis-coefficient", s.preemphasis_coefficient(), 0, 1);
  check("--num-mel-bins", s.num_mel_bins(), 3, 200);
  check("--low-freq", s.low_freq(), 0, nyquist / 2 - 1);
  check("--high-freq", s.high_freq() > 0 ? s.high_freq() : nyquist + s.high_freq(), nyquist / 2,
        nyquist);
  check("--num-ceps", s.num_ceps(), 1, s.num_mel_bins());
  check("--cepstral-lifter", s.cepstral_lifter(), 0, 1'000);
  check("--energy-floor", s.energy_floor(), 0, 1e9);
  check("--vad-energy-threshold", s.vad_energy_threshold(), -1e3, 1e3);
  check("--vad-energy-mean-scale", s.vad_energy_mean_scale(), 0, 10);
  check("--vad-frames-context", s.vad_frames_context(), 0, 100);
  check("--vad-proportion-threshold", s.vad_proportion_threshold(), 0, 1);
  check("--delta-order", s.delta_order(), 0, 3);
  check("--delta-window", s.delta_window(), 1, 10);
  check("--cmn-window", s.cmn_window(), 1, 1e6);
  RETURN_IF_ERROR(status);
  for (const int column : s.columns())
    check("a column", column, 0, s.num_ceps() * (s.delta_order() + 1) - 1);
  if (!std::ranges::contains(
          std::array<std::string_view, 4>{"povey", "hamming", "hanning", "rectangular"},
          s.window_type())) {
    status.Update(
        Error(kInvalidKaldiFile, "Earmark cannot honour --window-type={:.32}", s.window_type()));
  }
  return status;
}

int FeatureCount(const Settings& settings) {
  return settings.columns().empty() ? settings.num_ceps() * (settings.delta_order() + 1)
                                    : settings.columns_size();
}

}  // namespace earmark::kaldi
