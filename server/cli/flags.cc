#include "server/cli/flags.h"

#include <cstdlib>
#include <filesystem>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "core/base/parallel.h"
#include "core/engine/engine.h"

namespace earmark::server {
namespace {

constexpr const char* kExamples = R"(Examples:
  earmark-server
  earmark-server --listen 127.0.0.1:0 --store /tmp/trial.db
  EARMARK_WORKERS=4 earmark-server --models /srv/earmark/models)";

// In the state directory of the XDG Base Directory Specification; empty if there is no home.
std::string DefaultStore() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_STATE_HOME", ""}, {"HOME", ".local/state"}}) {
    if (const char* base = std::getenv(variable); base != nullptr && *base == '/') {
      return std::filesystem::path(base) / below / "earmark/speakers.db";
    }
  }
  return "";
}

// Unlike CLI::Range, this refuses NaN.
CLI::Validator Between(int low, int high) {
  const std::string range = std::format("{} to {}", low, high);
  return {[=](const std::string& text) {
            const double value = std::strtod(text.c_str(), nullptr);
            return value >= low && value <= high ? "" : std::format("{} is not {}", text, range);
          },
          range};
}

void DeclareLimits(CLI::App& app, Limits& limits) {
  app.option_defaults()->group("Limits");
  app.add_option("--max-message-mib", limits.max_message_mib, "Size of a request")
      ->check(Between(1, 256));
  app.add_option("--max-audio-seconds", limits.audio.max_seconds, "Length of a recording")
      ->check(Between(1, 86'400));
  app.add_option("--max-channels", limits.audio.max_channels, "Channels of a recording")
      ->check(Between(1, 64));
  app.add_option("--min-sample-rate-hz", limits.audio.min_sample_rate_hz, "Lowest sample rate")
      ->check(Between(1'000, 768'000));
  app.add_option("--max-sample-rate-hz", limits.audio.max_sample_rate_hz, "Highest sample rate")
      ->check(Between(1'000, 768'000));
  app.add_option("--max-id-bytes", limits.max_id_bytes, "Length of a speaker's id")
      ->check(Between(1, 2'048));
  app.add_option("--max-recordings", limits.max_recordings, "Recordings of one voice")
      ->check(Between(1, 10'000));
  app.add_option("--max-noise-models", limits.noise.max_models, "Noise models that may be added")
      ->check(Between(0, 1'000));
  app.add_option("--max-noise-mib", limits.noise.max_mib, "Their size together")
      ->check(Between(1, 1'024));
}

void Declare(CLI::App& app, Flags& flags) {
  app.option_defaults()->always_capture_default();
  app.add_option("--listen", flags.listen, "Where to listen; port 0 takes any that is free")
      ->type_name("HOST:PORT");
  app.add_flag("--allow-unprotected-network-access", flags.allow_unprotected_network_access,
               "Listen beyond loopback, though anyone there can then listen in, enrol and verify");
  app.add_option("--models", flags.models, "The folder of *.model files")->type_name("DIR");
  app.add_option("--store", flags.store, "The SQLite file of speakers and added noise models")
      ->type_name("PATH")
      ->required(flags.store.empty());
  app.add_option("--workers", flags.workers, "Calls worked on at once")->check(Between(1, 1'024));
  app.add_option("--max-waiting", flags.max_waiting, "Calls that may wait for a worker")
      ->check(Between(1, 100'000));
  app.add_option("--max-waiting-mib", flags.max_waiting_mib, "The size of those calls together")
      ->check(Between(1, 1'000'000));
  app.add_option("--bypass-snr-db", flags.bypass_snr_db, "Cleaner audio is not compensated")
      ->check(Between(-100, 200));
  DeclareLimits(app, flags.limits);
}

// --max-channels is also EARMARK_MAX_CHANNELS.
void AddVariables(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option == app.get_version_ptr()) continue;
    const std::string name = absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}});
    option->envname("EARMARK_" + absl::AsciiStrToUpper(name));
  }
}

}  // namespace

std::expected<Flags, int> ParseFlags(int argc, const char* const* argv) {
  Flags flags{.models = ShippedModelsDirectory(),
              .store = DefaultStore(),
              .workers = UsableCores(),
              .bypass_snr_db = EngineOptions().bypass_snr_db};
  CLI::App app("Serves Earmark's gRPC API, which says whether a recording is a person's voice.",
               "earmark-server");
  app.footer(kExamples);
  app.set_version_flag("--version", EARMARK_VERSION);
  Declare(app, flags);
  AddVariables(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? EXIT_SUCCESS : kExitFailure);
  }
  return flags;
}

}  // namespace earmark::server
