#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <vector>

#include "client/cli/inputs.h"
#include "client/client.h"

namespace earmark::client {

enum class ExitStatus : std::uint8_t { kSuccess = 0, kReject = 1, kError = 2, kInconclusive = 3 };

enum class Command : std::uint8_t {
  kEnroll,
  kVerify,
  kCompare,
  kExtract,
  kListNoise,
  kAddNoise,
  kDeleteNoise,
  kInfo
};

// What the command line asks for.
struct Arguments {
  Command command = Command::kInfo;
  ClientOptions client;
  bool json = false;
  std::string speaker_id;
  std::vector<std::string> files;
  InputOptions input;
  // Enrolment and extraction use only its model.
  v1::TrialOptions trial;
  // Where to save an extracted voiceprint.
  std::string output;
  // The noise model to add or delete.
  std::string noise_file;
  std::string noise_name;
};

// If there is nothing to run, as after --help or a mistake, this prints why and returns the status.
std::expected<Arguments, ExitStatus> ParseArguments(int argc, const char* const* argv);

}  // namespace earmark::client
