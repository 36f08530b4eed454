#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <vector>

#include "client/cli/inputs.h"
#include "client/client.h"
#include "client/load/options.h"

namespace earmark::client {

enum class ExitStatus : std::uint8_t { kSuccess = 0, kReject = 1, kError = 2, kInconclusive = 3 };

enum class Command : std::uint8_t {
  kEnroll,
  kVerify,
  kCompare,
  kExtract,
  kScore,
  kIdentify,
  kListSpeakers,
  kShowSpeaker,
  kDeleteSpeaker,
  kUnlockSpeaker,
  kExportSpeakers,
  kImportSpeakers,
  kListNoise,
  kAddNoise,
  kDeleteNoise,
  kInfo,
  kHealth,
  kLoad
};

// The files whose contents complete the ClientOptions.
struct CredentialFiles {
  std::string api_key;
  std::string authorities;
  std::string certificate_chain;
  std::string private_key;
};

// What the command line asks for.
struct Arguments {
  Command command = Command::kInfo;
  ClientOptions client;
  CredentialFiles credentials;
  bool json = false;

  std::string speaker_id;
  std::vector<std::string> files;
  InputOptions input;
  // Enrolment and extraction use only its model.
  v1::TrialOptions trial;

  // enroll, and speakers import.
  std::string request_id;
  bool replace = false;
  // verify. With a voiceprint, `speaker_id` is its file.
  bool claims_voiceprint = false;
  bool stream = false;
  bool wait_for_end = false;
  // score: the enrolments, against which `files` are scored.
  std::vector<std::string> enrolments;
  // identify.
  std::vector<std::string> among;
  std::optional<int> max_candidates;
  // extract: where to save the voiceprint.
  std::string output;
  // speakers export and import.
  std::string speakers_file = "-";
  // noise add and delete.
  std::string noise_file;
  std::string noise_name;
  load::Options load;
};

// If there is nothing to run, as after --help or a mistake, this prints why and returns the status.
std::expected<Arguments, ExitStatus> ParseArguments(int argc, const char* const* argv);

}  // namespace earmark::client
