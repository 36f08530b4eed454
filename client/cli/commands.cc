#include "client/cli/commands.h"

#include <iostream>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "client/cli/failure.h"
#include "client/cli/files.h"
#include "client/cli/report.h"
#include "client/cli/streaming.h"
#include "client/cli/transfer.h"
#include "client/load/load.h"
#include "client/load/summary.h"

namespace earmark::client {
namespace {

using Inputs = std::vector<v1::Input>;

// Only an explicit ACCEPT is a success.
ExitStatus StatusOf(v1::Verdict::Decision decision) {
  if (decision == v1::Verdict::ACCEPT) return ExitStatus::kSuccess;
  return decision == v1::Verdict::REJECT ? ExitStatus::kReject : ExitStatus::kInconclusive;
}

ExitStatus StatusOf(const v1::Verdict& verdict) { return StatusOf(verdict.decision()); }
ExitStatus StatusOf(const v1::IdentifyResponse& found) { return StatusOf(found.decision()); }
ExitStatus StatusOf(const v1::StreamVerifyResponse& last) { return StatusOf(last.verdict()); }
ExitStatus StatusOf(const google::protobuf::Message& /*response*/) { return ExitStatus::kSuccess; }
ExitStatus StatusOf(const load::Tally& tally) {
  return tally.latencies.count() > 0 ? ExitStatus::kSuccess : ExitStatus::kError;
}

Result<ClientOptions> WithCredentials(ClientOptions options, const CredentialFiles& files) {
  for (const auto& [path, contents] : {std::pair{&files.api_key, &options.api_key},
                                       {&files.authorities, &options.authorities},
                                       {&files.certificate_chain, &options.certificate_chain},
                                       {&files.private_key, &options.private_key}}) {
    if (path->empty()) continue;
    Result<std::string> text = ReadAll(*path);
    if (!text) return std::unexpected(text.error());
    if (text->empty()) return FileError(*path, "it is empty");
    *contents = *std::move(text);
  }
  // As an editor may have saved it, with a byte order mark or a line break.
  options.api_key =
      std::string(absl::StripAsciiWhitespace(absl::StripPrefix(options.api_key, "\xEF\xBB\xBF")));
  return options;
}

// Each command, from its arguments to its response.
class Commands {
 public:
  Commands(const Arguments& arguments, const ClientOptions& options)
      : arguments_(arguments), client_(options) {}

  ExitStatus Run() const {
    switch (arguments_.command) {
      case Command::kEnroll:
        return Report(WithInputs(&Commands::Enroll));
      case Command::kVerify:
        return arguments_.stream ? Report(Stream()) : Report(WithInputs(&Commands::Verify));
      case Command::kCompare:
        return Report(WithInputs(&Commands::Compare));
      case Command::kExtract:
        return Report(WithInputs(&Commands::Extract));
      case Command::kScore:
        return Report(WithInputs(&Commands::Score));
      case Command::kIdentify:
        return Report(WithInputs(&Commands::Identify));
      case Command::kListSpeakers:
        return Report(ListAllSpeakers(client_));
      case Command::kShowSpeaker:
        return Report(client_.GetSpeaker(About<v1::GetSpeakerRequest>()));
      case Command::kDeleteSpeaker:
        return Report(client_.DeleteSpeaker(About<v1::DeleteSpeakerRequest>()));
      case Command::kUnlockSpeaker:
        return Report(client_.UnlockSpeaker(About<v1::UnlockSpeakerRequest>()));
      case Command::kExportSpeakers:
        return Export();
      case Command::kImportSpeakers:
        return Report(ImportSpeakers(client_, arguments_.speakers_file, arguments_.replace));
      case Command::kListNoise:
        return Report(client_.ListNoiseModels());
      case Command::kAddNoise:
        return Report(AddNoise());
      case Command::kDeleteNoise:
        return Report(DeleteNoise());
      case Command::kInfo:
        return Report(client_.GetServerInfo());
      case Command::kHealth:
        return Health();
      case Command::kLoad:
        return Load();
    }
    std::unreachable();
  }

 private:
  template <typename Response>
  ExitStatus Report(const Result<Response>& result) const {
    if (!result) return Fail(result.error(), arguments_);
    if (!(std::cout << (arguments_.json ? ToJson(*result) : Text(*result)) << std::flush)) {
      return Fail({.message = "cannot write to standard output"}, arguments_);
    }
    return StatusOf(*result);
  }

  static std::string Text(const auto& response) { return ToText(response); }
  std::string Text(const v1::BatchScoreResponse& response) const {
    return ToText(response, arguments_.enrolments, arguments_.files);
  }

  template <typename Response>
  Result<Response> WithInputs(Result<Response> (Commands::*command)(Inputs) const) const {
    return ReadInputs(arguments_.files, arguments_.input).and_then([&](Inputs inputs) {
      return (this->*command)(std::move(inputs));
    });
  }

  template <typename Request>
  Request About() const {
    Request request;
    request.set_speaker_id(arguments_.speaker_id);
    return request;
  }

  template <typename Request>
  Result<Request> Claiming() const {
    if (!arguments_.claims_voiceprint) return About<Request>();
    return ReadVoiceprint(arguments_.speaker_id).transform([](v1::Voiceprint voiceprint) {
      Request request;
      *request.mutable_voiceprint() = std::move(voiceprint);
      return request;
    });
  }

  template <typename Request>
  Request WithProbe(Request request, v1::Input& probe) const {
    *request.mutable_probe() = std::move(probe);
    *request.mutable_options() = arguments_.trial;
    return request;
  }

  static void MoveInto(google::protobuf::RepeatedPtrField<v1::Input>* field, Inputs& inputs) {
    for (v1::Input& input : inputs) field->Add(std::move(input));
  }

  Result<v1::EnrollResponse> Enroll(Inputs inputs) const {
    auto request = About<v1::EnrollRequest>();
    MoveInto(request.mutable_inputs(), inputs);
    request.set_model(arguments_.trial.model());
    request.set_request_id(arguments_.request_id);
    request.set_replace(arguments_.replace);
    return client_.Enroll(request);
  }

  Result<v1::Verdict> Verify(Inputs inputs) const {
    return Claiming<v1::VerifyRequest>().and_then([&](v1::VerifyRequest request) {
      return client_.Verify(WithProbe(std::move(request), inputs.back()));
    });
  }

  Result<v1::StreamVerifyResponse> Stream() const {
    const std::string& path = arguments_.files.back();
    const Result<v1::Audio> audio = DescribeAudio(path, arguments_.input);
    if (!audio) return std::unexpected(audio.error());
    auto config = Claiming<v1::StreamVerifyRequest::Config>();
    if (!config) return std::unexpected(config.error());
    if (audio->has_raw_format()) *config->mutable_raw_format() = audio->raw_format();
    if (audio->has_channel()) config->set_channel(audio->channel());
    *config->mutable_options() = arguments_.trial;
    config->set_wait_for_end(arguments_.wait_for_end);
    return StreamFile(client_, *config, path, [&](const v1::StreamVerifyResponse& interim) {
      std::cerr << (arguments_.json ? ToJson(interim) : ToText(interim));
    });
  }

  Result<v1::Verdict> Compare(Inputs inputs) const {
    v1::CompareRequest request;
    *request.mutable_enrolment() = std::move(inputs.front());
    return client_.Compare(WithProbe(std::move(request), inputs.back()));
  }

  Result<v1::ExtractResponse> Extract(Inputs inputs) const {
    v1::ExtractRequest request;
    MoveInto(request.mutable_inputs(), inputs);
    request.set_model(arguments_.trial.model());
    Result<v1::ExtractResponse> made = client_.Extract(request);
    if (!made) return made;
    if (arguments_.output.empty()) {
      if (!arguments_.json) std::cerr << "To keep the voiceprint, add --output or --json.\n";
      return made;
    }
    if (arguments_.output == kStandardInput)
      return FileError("--output", "it must be a file; --json prints the voiceprint");
    return WritePrivateFile(arguments_.output, made->voiceprint().SerializeAsString())
        .and_then([&] { return made; });
  }

  Result<v1::BatchScoreResponse> Score(Inputs probes) const {
    Result<Inputs> enrolments = ReadInputs(arguments_.enrolments, arguments_.input);
    if (!enrolments) return std::unexpected(enrolments.error());
    v1::BatchScoreRequest request;
    MoveInto(request.mutable_enrolments(), *enrolments);
    MoveInto(request.mutable_probes(), probes);
    *request.mutable_options() = arguments_.trial;
    Result<v1::BatchScoreResponse> scored = client_.BatchScore(request);
    if (!scored) return scored;
    for (const auto* list : {&scored->unscored_enrolments(), &scored->unscored_probes()}) {
      for (const v1::BatchScoreResponse::Unscored& input : *list) {
        Fail({.reason = input.reason(), .message = input.explanation()}, arguments_);
      }
    }
    return scored;
  }

  Result<v1::IdentifyResponse> Identify(Inputs inputs) const {
    v1::IdentifyRequest request;
    request.mutable_speaker_ids()->Add(arguments_.among.begin(), arguments_.among.end());
    if (arguments_.max_candidates) request.set_max_candidates(*arguments_.max_candidates);
    return client_.Identify(WithProbe(std::move(request), inputs.back()));
  }

  ExitStatus Export() const {
    const Result<int> count = ExportSpeakers(client_, arguments_.speakers_file);
    if (!count) return Fail(count.error(), arguments_);
    std::cerr << *count << " exported. Voiceprints are biometric data: keep them secret.\n";
    return ExitStatus::kSuccess;
  }

  Result<v1::NoiseModel> AddNoise() const {
    return ReadAll(arguments_.noise_file).and_then([&](std::string file) {
      v1::CreateNoiseModelRequest request;
      request.set_content(std::move(file));
      request.set_name(arguments_.noise_name);
      return client_.CreateNoiseModel(request);
    });
  }

  Result<v1::DeleteNoiseModelResponse> DeleteNoise() const {
    v1::DeleteNoiseModelRequest request;
    request.set_name(arguments_.noise_name);
    return client_.DeleteNoiseModel(request);
  }

  ExitStatus Health() const {
    const Result<void> serving = client_.CheckHealth();
    return serving ? ExitStatus::kSuccess : Fail(serving.error(), arguments_);
  }

  ExitStatus Load() const {
    const Result<Inputs> inputs = ReadInputs(arguments_.files, arguments_.input);
    if (!inputs) return Fail(inputs.error(), arguments_);
    const auto [tally, tidied] = load::Run(client_, *inputs, arguments_.trial, arguments_.load);
    const ExitStatus status = Report(tally);
    return tidied ? status : Fail(tidied.error(), arguments_);
  }

  const Arguments& arguments_;
  const Client client_;
};

}  // namespace

ExitStatus Run(const Arguments& arguments) {
  const Result<ClientOptions> options = WithCredentials(arguments.client, arguments.credentials);
  return options ? Commands(arguments, *options).Run() : Fail(options.error(), arguments);
}

}  // namespace earmark::client
