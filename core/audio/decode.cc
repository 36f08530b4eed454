#include "core/audio/decode.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "core/audio/channels.h"
#include "core/audio/container.h"
#include "core/audio/frame_reader.h"
#include "core/audio/resample.h"
#include "core/base/files.h"

namespace earmark {
namespace {

// A codec's delay and padding must not put a recording over the limit.
constexpr double kPaddingSeconds = 0.2;

constexpr std::string_view kTooLong = "the audio is longer than the limit";

absl::Status CheckLength(double seconds, const AudioLimits& limits) {
  if (seconds <= limits.max_seconds + kPaddingSeconds) return absl::OkStatus();
  return Error(kAudioOverLimit, "{} of {} s", kTooLong, limits.max_seconds);
}

absl::Status CheckChannels(int channels, const AudioLimits& limits) {
  if (channels <= limits.max_channels) return absl::OkStatus();
  return Error(kAudioOverLimit, "the audio has {} channels; the limit is {}", channels,
               limits.max_channels);
}

absl::Status CheckFormat(const FrameReader& frame, std::optional<int> channel,
                         const AudioLimits& limits) {
  if (frame.sample_rate_hz() < limits.min_sample_rate_hz ||
      frame.sample_rate_hz() > limits.max_sample_rate_hz) {
    return Error(kAudioOverLimit, "the sample rate is {} Hz; it must be from {} to {} Hz",
                 frame.sample_rate_hz(), limits.min_sample_rate_hz, limits.max_sample_rate_hz);
  }
  if (channel && (*channel < 1 || *channel > frame.channels())) {
    return Error(kInvalidOption, "channel is {}; it must be from 1 to {} for this audio", *channel,
                 frame.channels());
  }
  return CheckChannels(frame.channels(), limits);
}

bool Fills(const Audio& audio, const Segment& segment) {
  constexpr double kMaxOvershootSeconds = 0.5;  // As in Kaldi's extract-segments.
  return !audio.samples.empty() &&
         (std::isinf(segment.end_seconds) ||
          segment.start_seconds + audio.seconds() + kMaxOvershootSeconds >= segment.end_seconds);
}

// One channel, and what was learned of all of them on the way if none was named.
struct Pass {
  Audio audio;
  std::optional<ChannelPicker> picker;
};

// Reads from the current frame, which starts at sample `position`, to the end of the segment.
// The packets were measured to hold `stated_seconds` of it.
absl::StatusOr<Pass> Collect(FrameReader& frame, std::int64_t position, const EncodedAudio& encoded,
                             double stated_seconds, const AudioLimits& limits,
                             int highest_rate_hz) {
  const int rate = frame.sample_rate_hz();
  const int channels = frame.channels();
  const Segment segment = encoded.segment.value_or(Segment{});
  const double first = std::round(segment.start_seconds * rate);
  const double last = std::round(segment.end_seconds * rate);
  const int kept = encoded.channel.value_or(1) - 1;

  Pass pass;
  if (channels > 1 && !encoded.channel) pass.picker.emplace(channels, rate);
  // Stated durations can be a little short, and room that is never written costs no memory.
  Resampler sound(rate, std::min(rate, highest_rate_hz), (1.1 * stated_seconds) + kPaddingSeconds);
  for (bool more = true; more && static_cast<double>(position) < last;) {
    if (frame.sample_rate_hz() != rate || frame.channels() != channels) {
      return Error(kUnsupportedAudio,
                   "the audio changes from {} Hz and {} channels to {} Hz and {} after {:.2f} s",
                   rate, channels, frame.sample_rate_hz(), frame.channels(), sound.seconds());
    }
    const auto index_of = [&](double sample) {
      return static_cast<std::size_t>(
          std::clamp<double>(sample - static_cast<double>(position), 0, frame.length()));
    };
    for (int channel = 0; channel < channels; ++channel) {
      if (channel != kept && !pass.picker) continue;
      const auto samples = frame.Samples(channel).first(index_of(last)).subspan(index_of(first));
      if (channel == kept) sound.Add(samples);
      if (pass.picker) pass.picker->Add(channel, samples);
    }
    RETURN_IF_ERROR(CheckLength(sound.seconds(), limits));
    // Without this, false durations would get a long recording past the quick check of its length.
    if (static_cast<double>(position) / rate > (2 * (segment.start_seconds + stated_seconds)) + 1) {
      return Error(kDamagedAudio,
                   "the file is damaged: it holds far more than the {:.2f} s that "
                   "its packets state",
                   stated_seconds);
    }
    position += frame.length();
    ASSIGN_OR_RETURN(more, frame.Next());
  }
  pass.audio = std::move(sound).Finish();
  return pass;
}

absl::StatusOr<Pass> DecodeOnce(const EncodedAudio& encoded, const AudioLimits& limits,
                                std::optional<int> highest_rate_hz) {
  ASSIGN_OR_RETURN(const auto container, Container::Open(encoded));
  RETURN_IF_ERROR(CheckChannels(container->codec().ch_layout.nb_channels, limits));
  ASSIGN_OR_RETURN(FrameReader frame, FrameReader::Create(*container));

  const auto [start, end] = encoded.segment.value_or(Segment{});
  const std::int64_t position = container->Skip(start);
  ASSIGN_OR_RETURN(const bool any, frame.Next());
  if (any) RETURN_IF_ERROR(CheckFormat(frame, encoded.channel, limits));

  const double enough = std::min(end, start + limits.max_seconds + kPaddingSeconds);
  ASSIGN_OR_RETURN(const double total_seconds,
                   container->MeasureSeconds(any ? frame.usual_seconds() : 0, enough));
  const double seconds = std::max(0.0, std::min(total_seconds, end) - start);
  RETURN_IF_ERROR(CheckLength(seconds, limits));
  if (!any) return Pass{};
  return Collect(frame, position, encoded, seconds, limits,
                 highest_rate_hz.value_or(frame.sample_rate_hz()));
}

}  // namespace

bool IsTooLong(const absl::Status& failure) { return MessageOf(failure).starts_with(kTooLong); }

absl::StatusOr<Audio> Decode(const EncodedAudio& encoded, const AudioLimits& limits,
                             std::optional<int> highest_rate_hz) {
  const auto [start, end] = encoded.segment.value_or(Segment{});
  if (const bool runs_forwards = start >= 0 && start < end; !runs_forwards) {
    return Error(kInvalidOption, "the segment is {} to {} s; it must run forwards from 0 or later",
                 start, end);
  }
  ASSIGN_OR_RETURN(Pass pass, DecodeOnce(encoded, limits, highest_rate_hz));
  if (encoded.segment && !Fills(pass.audio, *encoded.segment)) {
    return Error(kInvalidOption, "the segment is {} to {} s, but the audio ends sooner", start,
                 end);
  }
  if (pass.audio.samples.empty())
    return Error(kEmptyAudio, "the audio is empty: it has no samples");
  if (!pass.picker) return std::move(pass.audio);
  ASSIGN_OR_RETURN(const int picked, pass.picker->Pick(encoded.unfinished));
  if (picked == 0) return std::move(pass.audio);

  // The rare case costs a second pass, so that no case needs memory for more than one channel.
  pass = {};
  EncodedAudio named = encoded;
  named.channel = picked + 1;
  ASSIGN_OR_RETURN(pass, DecodeOnce(named, limits, highest_rate_hz));
  return std::move(pass.audio);
}

absl::StatusOr<Audio> DecodeFile(const std::filesystem::path& path, const AudioLimits& limits) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return InContext(path.string(), Decode({.bytes = bytes}, limits));
}

}  // namespace earmark
