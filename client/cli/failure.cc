#include "client/cli/failure.h"

#include <format>
#include <iostream>
#include <map>
#include <ranges>

#include "client/cli/files.h"

namespace earmark::client {
namespace {

// The server names an input by its field, and the user knows it by its file.
std::string WithFileName(const std::string& message, const Arguments& arguments) {
  std::map<std::string, std::string> files;
  for (const auto& [i, file] : std::views::enumerate(arguments.files)) {
    files[std::format("inputs[{}]", i)] = files[std::format("probes[{}]", i)] = file;
    files[i + 1 == std::ssize(arguments.files) ? "probe" : "enrolment"] = file;
  }
  for (const auto& [i, file] : std::views::enumerate(arguments.enrolments)) {
    files[std::format("enrolments[{}]", i)] = file;
  }
  const auto named = files.find(message.substr(0, message.find(':')));
  if (named == files.end()) return message;
  return DisplayName(named->second) + message.substr(named->first.size());
}

// For the errors whose message cannot know.
std::string Advice(const Error& error, const Arguments& arguments) {
  const std::map<std::string_view, const char*> by_reason{
      {"ANOTHER_VOICE",
       arguments.replace ? "Give recordings of one person."
                         : "Check the file and the id. To drop what is enrolled, add --replace."},
      {"NOT_COMPARABLE", "Enrol recordings that one model covers; --replace drops the old ones."},
      {"CHANNELS_DIFFER", "Choose one with --channel."},
      {"NOISE_MODEL_EXISTS", "Delete it first, or choose another --name."},
      {"SHIPPED_NOISE_MODEL",
       arguments.command == Command::kAddNoise ? "Choose another with --name." : ""},
      {"SPEAKER_EXISTS", "To overwrite such speakers, add --replace."},
      {"SPEAKER_NOT_FOUND",
       arguments.files.empty()
           ? ""
           : "Enrol them with `earmark enroll SPEAKER FILE`, and a key of this tenant."},
      {"TOO_MANY_ATTEMPTS", "An admin can allow it now, with `earmark speakers unlock SPEAKER`."},
      {"UNKNOWN_CALLER",
       "Give a key that is in the server's --keys file, with --api-key-file or in "
       "EARMARK_API_KEY."},
      {"UNSUPPORTED_AUDIO",
       "If it holds headerless audio, a vector or a voiceprint, say so with --format. A known "
       "extension wins over that, so rename such a file, or pass it as -."}};
  if (const auto known = by_reason.find(error.reason); known != by_reason.end()) {
    return known->second;
  }
  if (!error.reason.empty()) return "";
  switch (error.code) {
    case absl::StatusCode::kUnavailable:
      if (error.message.contains("certificate verify failed"))
        return "The server's certificate is not trusted. Name who signed it with --tls-ca.";
      if (error.message.contains("wrong version number"))
        return "The server has no TLS. Add --plaintext, or start it with --tls-cert.";
      return std::format(
          "No server answers at {}. Start one with `earmark-server`, or name another with "
          "--server. If it runs with TLS, add --tls or --tls-ca.",
          arguments.client.server);
    case absl::StatusCode::kDeadlineExceeded:
      return "The call did not end in time. If the server is slow, allow it longer with "
             "--timeout-seconds.";
    case absl::StatusCode::kResourceExhausted:
      return "Send shorter or compressed audio. `earmark info` shows the server's limits.";
    default:
      return "";
  }
}

}  // namespace

ExitStatus Fail(const Error& error, const Arguments& arguments) {
  std::cerr << "earmark: " << WithFileName(error.message, arguments);
  if (!error.reason.empty()) std::cerr << " (" << error.reason << ')';
  if (const std::string advice = Advice(error, arguments); !advice.empty()) {
    std::cerr << '\n' << advice;
  }
  std::cerr << '\n';
  return ExitStatus::kError;
}

}  // namespace earmark::client
