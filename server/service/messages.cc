#include "server/service/messages.h"

#include <algorithm>
#include <array>
#include <utility>

namespace earmark::server {
namespace {

constexpr auto kEncodings = std::to_array<std::pair<v1::RawFormat::Encoding, RawFormat::Encoding>>({
    {v1::RawFormat::PCM_S16LE, RawFormat::Encoding::kPcmS16Le},
    {v1::RawFormat::PCM_F32LE, RawFormat::Encoding::kPcmF32Le},
    {v1::RawFormat::ULAW, RawFormat::Encoding::kMuLaw},
    {v1::RawFormat::ALAW, RawFormat::Encoding::kALaw},
    {v1::RawFormat::G722, RawFormat::Encoding::kG722},
});

using MethodPair = std::pair<v1::Compensation::Method, Method>;
constexpr auto kMethods = std::to_array<MethodPair>({
    {v1::Compensation::NONE, Method::kNone},
    {v1::Compensation::KABSCH, Method::kKabsch},
    {v1::Compensation::IMAP, Method::kImap},
    {v1::Compensation::IMAP_KABSCH, Method::kImapKabsch},
    {v1::Compensation::PMC, Method::kPmc},
    {v1::Compensation::PMC_IMAP_KABSCH, Method::kPmcImapKabsch},
});
static_assert(kMethods.size() == kMethodNames.size(), "the API must name every method");

// A proto3 enum can hold any number, so each is looked up and never cast.
template <typename Wire, typename Own, std::size_t Size>
absl::StatusOr<Own> FromEnum(const std::array<std::pair<Wire, Own>, Size>& table, Wire value,
                             std::string_view field) {
  for (const auto& [wire, own] : table) {
    if (wire == value) return own;
  }
  return Error(kInvalidOption, "{} is {}, but must be a named value from {} to {}", field,
               static_cast<int>(value), static_cast<int>(table.front().first),
               static_cast<int>(table.back().first));
}

absl::StatusOr<EncodedAudio> FromMessage(const v1::Audio& audio) {
  EncodedAudio encoded{.bytes = audio.content()};
  if (audio.has_channel()) encoded.channel = audio.channel();
  if (audio.has_raw_format()) {
    ASSIGN_OR_RETURN(encoded.raw, server::FromMessage(audio.raw_format()));
  }
  return encoded;
}

BareVector FromMessage(const v1::BareVector& vector) {
  BareVector bare{
      .values = {vector.values().data(), static_cast<std::size_t>(vector.values_size())},
      .model = vector.model(),
      .extractor_fingerprint = vector.extractor_fingerprint()};
  if (vector.has_speech_seconds()) bare.speech_seconds = vector.speech_seconds();
  if (vector.has_snr_db()) bare.snr_db = vector.snr_db();
  return bare;
}

}  // namespace

absl::StatusOr<Input> FromMessage(const v1::Input& input) {
  if (input.has_audio()) {
    ASSIGN_OR_RETURN(const EncodedAudio audio, FromMessage(input.audio()));
    return Input(audio);
  }
  if (input.has_vector()) return Input(FromMessage(input.vector()));
  if (input.has_voiceprint()) return Input(std::cref(input.voiceprint()));
  return Error(kMissingField, "one of audio, vector and voiceprint is required");
}

absl::StatusOr<RawFormat> FromMessage(const v1::RawFormat& format) {
  RawFormat raw{.sample_rate_hz = format.sample_rate_hz()};
  ASSIGN_OR_RETURN(raw.encoding, FromEnum(kEncodings, format.encoding(), "raw_format.encoding"));
  if (format.has_channels()) raw.channels = format.channels();
  return raw;
}

absl::StatusOr<TrialOptions> FromMessage(const v1::TrialOptions& options) {
  TrialOptions trial{.model = options.model(), .noise_model = options.noise_model()};
  if (options.has_false_accept_rate()) trial.false_accept_rate = options.false_accept_rate();
  if (options.has_iterations()) trial.iterations = options.iterations();
  if (options.compensation() != v1::Compensation::METHOD_UNSPECIFIED) {
    ASSIGN_OR_RETURN(trial.method,
                     FromEnum(kMethods, options.compensation(), "options.compensation"));
  }
  return trial;
}

v1::Compensation ToMessage(const Compensation& compensation) {
  v1::Compensation message;
  message.set_method(std::ranges::find(kMethods, compensation.method, &MethodPair::second)->first);
  message.set_noise_model(compensation.noise_model);
  if (compensation.noise_snr_db) message.set_noise_snr_db(*compensation.noise_snr_db);
  message.set_iterations(compensation.iterations);
  return message;
}

v1::Verdict ToMessage(const Verdict& verdict) {
  v1::Verdict message;
  if (verdict.decision == Decision::kInconclusive) {
    message.set_decision(v1::Verdict::INCONCLUSIVE);
    message.set_reason(ReasonOf(verdict.reason));
    message.set_explanation(std::string(MessageOf(verdict.reason)));
    return message;
  }
  message.set_decision(verdict.decision == Decision::kAccept ? v1::Verdict::ACCEPT
                                                             : v1::Verdict::REJECT);
  message.set_score(verdict.score);
  message.set_threshold(verdict.threshold);
  message.set_model(verdict.model);
  *message.mutable_quality() = verdict.quality;
  *message.mutable_compensation() = ToMessage(verdict.compensation);
  return message;
}

v1::ServerInfo::Model ToMessage(const ModelInfo& model) {
  v1::ServerInfo::Model message;
  message.set_name(model.name);
  message.set_extractor_fingerprint(model.extractor_fingerprint);
  message.set_sample_rate_hz(model.sample_rate_hz);
  message.set_components(model.components);
  message.set_dimension(model.dimension);
  message.mutable_noise_models()->Add(model.noise_models.begin(), model.noise_models.end());
  return message;
}

}  // namespace earmark::server
