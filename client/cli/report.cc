#include "client/cli/report.h"

#include <format>
#include <ranges>
#include <tuple>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/time_util.h>

namespace earmark::client {
namespace {

std::string Describe(const v1::Quality& quality) {
  std::vector<std::string> facts;
  if (quality.has_speech_seconds()) {
    facts.push_back(std::format("{:.1f} s of speech", quality.speech_seconds()));
  }
  if (quality.has_snr_db()) facts.push_back(std::format("SNR {:.0f} dB", quality.snr_db()));
  if (quality.has_bandwidth_hz()) {
    facts.push_back(std::format("bandwidth {:.1f} kHz", quality.bandwidth_hz() / 1000));
  }
  if (quality.has_clipping()) {
    facts.push_back(std::format("{:.1f}% clipped", quality.clipping() * 100));
  }
  return facts.empty() ? "not stated" : absl::StrJoin(facts, ", ");
}

std::string Describe(const v1::Compensation& compensation) {
  std::string text = NameOf(compensation.method());
  if (!compensation.noise_model().empty()) text += ", noise model " + compensation.noise_model();
  if (compensation.has_noise_snr_db()) {
    text += std::format(" at {:.0f} dB", compensation.noise_snr_db());
  }
  if (compensation.iterations() > 1) {
    text += std::format(", {} iterations", compensation.iterations());
  }
  return text;
}

std::string Recordings(int count) {
  return std::format("{} recording{}", count, count == 1 ? "" : "s");
}

std::string Describe(google::protobuf::Timestamp time) {
  time.clear_nanos();
  return google::protobuf::util::TimeUtil::ToString(time);
}

}  // namespace

std::string NameOf(v1::Compensation::Method method) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(v1::Compensation::Method_Name(method)),
                             {{"_", "-"}});
}

std::string ToText(const v1::EnrollResponse& response) {
  std::string text =
      std::format("{} now has {}\n", response.speaker_id(), Recordings(response.recording_count()));
  for (const v1::Quality& quality : response.added()) {
    text += std::format("  added: {}\n", Describe(quality));
  }
  return text;
}

std::string ToText(const v1::Verdict& verdict) {
  const std::string& decision = v1::Verdict::Decision_Name(verdict.decision());
  if (!verdict.has_score()) {
    return std::format("{}: {} ({})\n", decision, verdict.explanation(), verdict.reason());
  }
  return std::format(
      "{}: score {:.2f}, threshold {:.2f}\n  model: {}\n  quality: {}\n  compensation: {}\n",
      decision, verdict.score(), verdict.threshold(), verdict.model(), Describe(verdict.quality()),
      Describe(verdict.compensation()));
}

std::string ToText(const v1::ExtractResponse& response) {
  const v1::Voiceprint& voiceprint = response.voiceprint();
  std::string text = std::format("A voiceprint of {}\n", Recordings(voiceprint.recordings_size()));
  for (const v1::Recording& recording : voiceprint.recordings()) {
    text += std::format("  quality: {}\n", Describe(recording.quality()));
    for (const v1::RawVector& vector : recording.vectors()) {
      text += std::format("    {}{}: {} values\n", vector.model(),
                          vector.pmc_applied() ? " with PMC" : "", vector.values_size());
    }
  }
  return text;
}

std::string ToText(const v1::StreamVerifyResponse& response) {
  const double seconds = response.audio_seconds();
  if (response.has_verdict()) {
    return ToText(response.verdict()) + std::format("  decided {} {:.1f} s\n",
                                                    response.early() ? "early, after" : "on all",
                                                    seconds);
  }
  const v1::StreamVerifyResponse::Interim& interim = response.interim();
  return std::format(
      "After {:.0f} s: {}{}\n", seconds,
      interim.has_score() ? std::format("score {:.2f}; ", interim.score()) : "",
      interim.has_quality() ? Describe(interim.quality()) : "too little speech so far");
}

std::string ToText(const v1::BatchScoreResponse& response, std::span<const std::string> enrolments,
                   std::span<const std::string> probes) {
  std::string text;
  for (const auto& [pair, score] :
       std::views::zip(std::views::cartesian_product(enrolments, probes), response.scores())) {
    text += std::format("{} {} {:.4f}\n", std::get<0>(pair), std::get<1>(pair), score);
  }
  return text;
}

std::string ToText(const v1::IdentifyResponse& response) {
  if (response.decision() == v1::Verdict::INCONCLUSIVE) {
    return std::format("INCONCLUSIVE: {} ({})\n", response.explanation(), response.reason());
  }
  std::string text =
      response.decision() == v1::Verdict::ACCEPT
          ? std::format("ACCEPT: {}, among {}\n", response.speaker_id(), response.compared_count())
          : std::format("REJECT: none of them, among {}\n", response.compared_count());
  for (const v1::IdentifyResponse::Candidate& each : response.candidates()) {
    text += std::format("  {}: score {:.2f}, threshold {:.2f}\n", each.speaker_id(), each.score(),
                        each.threshold());
  }
  if (response.skipped_count() > 0) {
    text += std::format("  {} more share no model with it\n", response.skipped_count());
  }
  return text;
}

std::string ToText(const v1::Speaker& speaker) {
  std::string text = std::format(
      "{}\n  enrolled: {}\n  changed: {}\n  models: {}\n  failed attempts: {}{}\n",
      speaker.speaker_id(), Describe(speaker.create_time()), Describe(speaker.update_time()),
      speaker.models().empty() ? "none that is loaded; enrol them again"
                               : absl::StrJoin(speaker.models(), ", "),
      speaker.failed_attempts(),
      speaker.has_unlock_time() ? ", locked until " + Describe(speaker.unlock_time()) : "");
  for (const v1::Quality& quality : speaker.recordings()) {
    text += std::format("  recording: {}\n", Describe(quality));
  }
  return text;
}

// No id holds a tab, so `cut -f1` gives the ids.
std::string ToText(const v1::ListSpeakersResponse& response) {
  std::string text;
  for (const v1::Speaker& speaker : response.speakers()) {
    text +=
        std::format("{}\t{}\t{}{}\n", speaker.speaker_id(), Recordings(speaker.recordings_size()),
                    Describe(speaker.update_time()), speaker.has_unlock_time() ? "\tlocked" : "");
  }
  return text;
}

std::string ToText(const v1::DeleteSpeakerResponse& response) {
  return std::format("{} is erased\n", response.speaker_id());
}

std::string ToText(const v1::ImportSpeakersResponse& response) {
  return std::format("{} created, {} replaced, {} unchanged\n", response.created_count(),
                     response.replaced_count(), response.unchanged_count());
}

std::string ToText(const v1::NoiseModel& noise) {
  const std::string origin =
      noise.shipped() ? "shipped" : std::format("added, {:.1f} MiB", noise.size_bytes() / 0x1p20);
  if (!noise.problem().empty()) {
    return std::format("{}: {}; unusable: {}\n", noise.name(), origin, noise.problem());
  }
  return std::format(
      "{}: {}; for {}{}\n", noise.name(), origin, absl::StrJoin(noise.models(), ", "),
      noise.snrs_db().empty() ? "" : "; at " + absl::StrJoin(noise.snrs_db(), ", ") + " dB");
}

std::string ToText(const v1::ListNoiseModelsResponse& response) {
  std::string text;
  for (const v1::NoiseModel& noise : response.noise_models()) text += ToText(noise);
  return text;
}

std::string ToText(const v1::DeleteNoiseModelResponse& response) {
  return std::format("{} is deleted\n", response.name());
}

std::string ToText(const v1::ServerInfo& info) {
  std::string text = std::format("Earmark {}\n", info.version());
  for (const v1::ServerInfo::Model& model : info.models()) {
    text += std::format(
        "Model {}: {} Hz, {} Gaussians, {} dimensions\n  extractor: {}\n  noise models: {}\n",
        model.name(), model.sample_rate_hz(), model.components(), model.dimension(),
        model.extractor_fingerprint(), absl::StrJoin(model.noise_models(), ", "));
  }
  const v1::ServerInfo::Limits& limits = info.limits();
  return text +
         std::format(
             "Limits\n  request: {} MiB\n  audio: {} s, {} channels, {} to {} Hz\n"
             "  speaker: an id of {} bytes, {}\n  added noise models: {}, of {} MiB together\n"
             "  batch: {} scores\n  failed attempts: {}\n",
             limits.max_message_bytes() >> 20, limits.max_audio_seconds(), limits.max_channels(),
             limits.min_sample_rate_hz(), limits.max_sample_rate_hz(), limits.max_id_bytes(),
             Recordings(limits.max_recordings()), limits.max_noise_models(),
             limits.max_noise_bytes() >> 20, limits.max_batch_scores(),
             limits.max_failed_attempts() == 0
                 ? "any number"
                 : std::format("{} in {} s", limits.max_failed_attempts(),
                               limits.attempt_window_seconds()));
}

std::string ToJson(const google::protobuf::Message& response, bool with_defaults) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = with_defaults;
  std::string json;
  // It fails only on types that it cannot resolve, and responses hold none.
  std::ignore = google::protobuf::util::MessageToJsonString(response, &json, options);
  return json + '\n';
}

}  // namespace earmark::client
