#include "client/cli/commands.h"

#include <format>
#include <iostream>
#include <utility>

#include "client/cli/files.h"
#include "client/cli/report.h"

namespace earmark::client {
namespace {

// Only an explicit ACCEPT is a success.
ExitStatus StatusOf(const v1::Verdict& verdict) {
  if (verdict.decision() == v1::Verdict::ACCEPT) return ExitStatus::kSuccess;
  return verdict.decision() == v1::Verdict::REJECT ? ExitStatus::kReject
                                                   : ExitStatus::kInconclusive;
}

ExitStatus StatusOf(const google::protobuf::Message& /*response*/) { return ExitStatus::kSuccess; }

// The server names an input by its field, and the user knows it by its file.
std::string WithFileName(const std::string& message, const Arguments& arguments) {
  const std::string field = message.substr(0, message.find(':'));
  for (std::size_t i = 0; i < arguments.files.size(); ++i) {
    const bool is_probe = i + 1 == arguments.files.size();
    if (field == std::format("inputs[{}]", i) || field == (is_probe ? "probe" : "enrolment")) {
      return DisplayName(arguments.files[i]) + message.substr(field.size());
    }
  }
  return message;
}

// What to do next, for the errors whose message cannot know.
std::string Advice(const Error& error, const Arguments& arguments) {
  if (error.reason == "SPEAKER_NOT_FOUND") return "Enrol them with `earmark enroll SPEAKER FILE`.";
  if (error.reason == "UNSUPPORTED_AUDIO") {
    return "If it holds headerless audio, a vector or a voiceprint, say so with --format.";
  }
  if (error.reason == "CHANNELS_DIFFER") return "Choose one with --channel.";
  if (error.reason == "NOISE_MODEL_EXISTS") return "Delete it first, or choose another --name.";
  if (error.reason == "SHIPPED_NOISE_MODEL" && arguments.command == Command::kAddNoise) {
    return "Choose another with --name.";
  }
  if (!error.reason.empty()) return "";
  switch (error.code) {
    case absl::StatusCode::kUnavailable:
      return std::format(
          "No server answers at {}. Start one with `earmark-server`, or name another with "
          "--server.",
          arguments.client.server);
    case absl::StatusCode::kDeadlineExceeded:
      return "The server did not answer in time. Allow it longer with --timeout.";
    case absl::StatusCode::kResourceExhausted:
      return "Send shorter or compressed audio. `earmark info` shows the server's limits.";
    default:
      return "";
  }
}

ExitStatus Fail(const Error& error, const Arguments& arguments) {
  std::cerr << "earmark: " << WithFileName(error.message, arguments);
  if (!error.reason.empty()) std::cerr << " (" << error.reason << ')';
  if (const std::string advice = Advice(error, arguments); !advice.empty()) {
    std::cerr << '\n' << advice;
  }
  std::cerr << '\n';
  return ExitStatus::kError;
}

template <typename Response>
ExitStatus Report(const Result<Response>& result, const Arguments& arguments) {
  if (!result) return Fail(result.error(), arguments);
  if (!(std::cout << (arguments.json ? ToJson(*result) : ToText(*result)) << std::flush)) {
    return Fail({.message = "cannot write to standard output"}, arguments);
  }
  return StatusOf(*result);
}

template <typename Request>
Request RequestWith(std::vector<v1::Input> inputs, const Arguments& arguments) {
  Request request;
  for (v1::Input& input : inputs) *request.add_inputs() = std::move(input);
  request.set_model(arguments.trial.model());
  return request;
}

template <typename Request>
Request TrialOf(v1::Input probe, const Arguments& arguments) {
  Request request;
  *request.mutable_probe() = std::move(probe);
  *request.mutable_options() = arguments.trial;
  return request;
}

Result<v1::ExtractResponse> Save(v1::ExtractResponse response, const Arguments& arguments) {
  if (arguments.output.empty()) {
    if (!arguments.json) std::cerr << "To keep the voiceprint, add --output or --json.\n";
    return response;
  }
  return WritePrivateFile(arguments.output, response.voiceprint().SerializeAsString())
      .transform([&] { return std::move(response); });
}

Result<v1::NoiseModel> AddNoise(const Client& client, const Arguments& arguments) {
  return ReadAll(arguments.noise_file).and_then([&](std::string file) {
    v1::CreateNoiseModelRequest request;
    request.set_content(std::move(file));
    request.set_name(arguments.noise_name);
    return client.CreateNoiseModel(request);
  });
}

}  // namespace

ExitStatus Run(const Arguments& arguments) {
  Result<std::vector<v1::Input>> inputs = ReadInputs(arguments.files, arguments.input);
  if (!inputs) return Fail(inputs.error(), arguments);
  const Client client(arguments.client);
  switch (arguments.command) {
    case Command::kEnroll: {
      auto request = RequestWith<v1::EnrollRequest>(*std::move(inputs), arguments);
      request.set_speaker_id(arguments.speaker_id);
      return Report(client.Enroll(request), arguments);
    }
    case Command::kVerify: {
      auto request = TrialOf<v1::VerifyRequest>(std::move(inputs->back()), arguments);
      request.set_speaker_id(arguments.speaker_id);
      return Report(client.Verify(request), arguments);
    }
    case Command::kCompare: {
      auto request = TrialOf<v1::CompareRequest>(std::move(inputs->back()), arguments);
      *request.mutable_enrolment() = std::move(inputs->front());
      return Report(client.Compare(request), arguments);
    }
    case Command::kExtract: {
      const auto save = [&](v1::ExtractResponse made) { return Save(std::move(made), arguments); };
      const auto request = RequestWith<v1::ExtractRequest>(*std::move(inputs), arguments);
      return Report(client.Extract(request).and_then(save), arguments);
    }
    case Command::kListNoise:
      return Report(client.ListNoiseModels(), arguments);
    case Command::kAddNoise:
      return Report(AddNoise(client, arguments), arguments);
    case Command::kDeleteNoise: {
      v1::DeleteNoiseModelRequest request;
      request.set_name(arguments.noise_name);
      return Report(client.DeleteNoiseModel(request), arguments);
    }
    case Command::kInfo:
      return Report(client.GetServerInfo(), arguments);
  }
  std::unreachable();
}

}  // namespace earmark::client
