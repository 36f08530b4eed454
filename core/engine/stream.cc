#include "core/engine/stream.h"

#include <cmath>
#include <utility>

#include "core/model/model.h"

namespace earmark {
namespace {

constexpr double kEarlyShare = 0.5;
constexpr double kShareOfRest = 1.0 / 3;
// A look rejects below this likelihood ratio, from which few true speakers would still come back.
constexpr double kHopelessRatio = 0.1;
// Past a look's end, so that where the bytes stop does not show in its samples.
constexpr double kMarginSeconds = 0.1;

// Decodes some zeros in that format.
absl::Status CheckRawFormat(const StreamOptions& options, const AudioLimits& limits) {
  if (!options.raw) return absl::OkStatus();
  const std::string zeros(4096, '\0');
  const absl::Status status =
      Decode({.bytes = zeros, .raw = options.raw, .channel = options.channel}, limits).status();
  return ReasonOf(status) == kDamagedAudio.name ? absl::OkStatus() : status;
}

}  // namespace

absl::StatusOr<TrialStream> TrialStream::Create(const Engine& engine, v1::Voiceprint enrolment,
                                                StreamOptions options) {
  RETURN_IF_ERROR(AudioModels(engine.models()).status());
  RETURN_IF_ERROR(CheckRawFormat(options, engine.options().audio_limits));
  RETURN_IF_ERROR(engine.Verify(enrolment, enrolment, options.trial).status());
  return TrialStream(engine, std::move(enrolment), std::move(options));
}

absl::StatusOr<std::optional<Look>> TrialStream::NextLook() {
  ASSIGN_OR_RETURN(const std::optional<Decoded> start, InContext("probe", AudioForLook()));
  if (start) {
    const double share = (kEarlyShare - spent_share_) * kShareOfRest;
    ASSIGN_OR_RETURN(Look look, Judge(start->audio, share));
    look.early = true;
    if (options_.decide_early && look.verdict.decision != Decision::kInconclusive) {
      spent_share_ += share;
      look.decides = look.verdict.decision == Decision::kAccept ||
                     look.verdict.score < std::log(kHopelessRatio);
    }
    return look;
  }
  if (!closed_) return std::nullopt;
  ASSIGN_OR_RETURN(const Decoded whole, InContext("probe", Read(std::nullopt)));
  ASSIGN_OR_RETURN(Look look, Judge(whole.audio, 1 - spent_share_));
  look.decides = true;
  return look;
}

absl::StatusOr<Decoded> TrialStream::Read(std::optional<Segment> segment) const {
  return DecodeWithinBudget({.bytes = bytes_,
                             .raw = options_.raw,
                             .channel = options_.channel,
                             .segment = segment,
                             .unfinished = segment.has_value()},
                            engine_->options(), engine_->models().front().sample_rate_hz());
}

// Bytes that cannot be decoded yet may be the start of a sound file, so only the end refuses them.
// More bytes cannot cure a limit.
absl::StatusOr<std::optional<Decoded>> TrialStream::AudioForLook() {
  if (!MayLook()) return std::nullopt;
  absl::StatusOr<Decoded> start = Read(Segment{.end_seconds = look_seconds_ + kMarginSeconds});
  if (const std::string reason = ReasonOf(start.status());
      reason == kAudioOverLimit.name || reason == kOverloaded.name) {
    return start.status();
  }
  if (!start.ok() || start->audio.seconds() < look_seconds_ + kMarginSeconds / 2) {
    too_few_bytes_ = bytes_.size();
    next_try_bytes_ = too_few_bytes_ + too_few_bytes_ / 8 + 1;
    return std::nullopt;
  }
  start->audio.samples.resize(std::lround(look_seconds_ * start->audio.sample_rate_hz));
  look_seconds_ *= 2;
  next_try_bytes_ = too_few_bytes_ * 2;
  return *std::move(start);
}

absl::StatusOr<Look> TrialStream::Judge(const Audio& audio, double rate_share) const {
  TrialOptions trial = options_.trial;
  trial.rate_share *= rate_share;
  ASSIGN_OR_RETURN(Verdict verdict, engine_->Verify(enrolment_, audio, trial));
  return Look{.audio_seconds = audio.seconds(), .verdict = std::move(verdict)};
}

}  // namespace earmark
