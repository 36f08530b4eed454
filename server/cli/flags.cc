#include "server/cli/flags.h"

#include <cstdlib>
#include <filesystem>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "core/base/parallel.h"
#include "core/engine/engine.h"
#include "server/auth/keyring.h"

namespace earmark::server {
namespace {

constexpr const char* kExamples = R"(Examples:
  earmark-server
  earmark-server --listen 127.0.0.1:0 --store /tmp/trial.db
  EARMARK_WORKERS=4 earmark-server --models /srv/earmark/models
  earmark-server add-key login-app --keys keys.txt --role verify
  earmark-server --listen 0.0.0.0:50051 --keys keys.txt --tls-cert cert.pem --tls-key key.pem

SIGHUP reloads the models, keys and certificates. SIGTERM lets calls end, and stops.)";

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
  app.add_option("--max-batch-scores", limits.max_batch_scores, "Scores of one batch")
      ->check(Between(1, 100'000'000));
  app.add_option("--max-noise-models", limits.noise.max_models,
                 "Noise models that a tenant may add")
      ->check(Between(0, 1'000));
  app.add_option("--max-noise-mib", limits.noise.max_mib, "Their size together")
      ->check(Between(1, 1'024));
}

void DeclareSecurity(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Security");
  CLI::Option* keys =
      app.add_option("--keys", flags.keys, "Who may call; see add-key")->type_name("FILE");
  CLI::Option* certificate =
      app.add_option("--tls-cert", flags.tls.certificate_chain, "The certificate chain, as PEM")
          ->type_name("FILE");
  certificate->needs(app.add_option("--tls-key", flags.tls.private_key, "Its private key, as PEM")
                         ->type_name("FILE")
                         ->needs(certificate));
  app.add_option("--tls-client-ca", flags.tls.client_authorities,
                 "The authorities whose client certificates count, as PEM")
      ->type_name("FILE")
      ->needs(certificate, keys);
  app.add_flag("--allow-unprotected-network-access", flags.allow_unprotected_network_access,
               "Listen beyond loopback without TLS or without keys");
  AttemptLimits& attempts = flags.limits.attempts;
  app.add_option("--max-failed-attempts", attempts.max_failed,
                 "Against one speaker; 0 for no limit")
      ->check(Between(0, 1'000));
  app.add_option("--attempt-window-seconds", attempts.window_seconds,
                 "The time in which that many are forgiven")
      ->check(Between(1, 31'536'000));
}

void DeclareOperation(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Operation");
  app.add_option("--metrics-listen", flags.metrics_listen, "Serve /metrics here, over HTTP")
      ->type_name("HOST:PORT");
  app.add_option("--health-listen", flags.health_listen, "Serve health checks here, without TLS")
      ->type_name("HOST:PORT");
  app.add_option("--shutdown-delay-seconds", flags.shutdown_delay_seconds,
                 "After SIGTERM, fail health checks but serve on for so long")
      ->check(Between(0, 3'600));
  app.add_option("--drain-seconds", flags.drain_seconds, "Then give calls so long to end")
      ->check(Between(0, 3'600));
  app.add_option("--max-connection-age-seconds", flags.max_connection_age_seconds,
                 "Have clients connect anew, and so find new replicas; 0 for never")
      ->check(Between(0, 1'000'000));
}

void DeclareAdmission(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Admission");
  app.add_option("--workers", flags.workers, "Calls worked on at once")->check(Between(1, 1'024));
  app.add_option("--max-waiting-calls", flags.max_waiting, "Calls that may wait for a worker")
      ->check(Between(1, 100'000));
  app.add_option("--max-waiting-mib", flags.max_waiting_mib, "The size of those calls together")
      ->check(Between(1, 1'000'000));
  app.add_option("--max-open-calls", flags.max_open_calls, "Calls and streams that may be open")
      ->check(Between(1, 1'000'000));
  app.add_option("--max-idle-seconds", flags.max_idle_seconds, "The wait for a caller's message")
      ->check(Between(1, 86'400));
  app.add_option("--max-stream-mib", flags.max_stream_mib, "The size of all open streams together")
      ->check(Between(1, 1'000'000));
  app.add_option("--max-decoded-seconds", flags.max_decoded_seconds,
                 "The length of all long recordings being worked on")
      ->check(Between(1, 100'000'000));
}

void Declare(CLI::App& app, Flags& flags) {
  app.option_defaults()->always_capture_default();
  app.add_option("--listen", flags.listen, "Where to listen; port 0 takes any that is free")
      ->type_name("HOST:PORT");
  app.add_option("--models", flags.models, "The folder of *.model files")->type_name("DIR");
  app.add_option("--store", flags.store, "A SQLite file, or a PostgreSQL database for replicas")
      ->type_name("PATH|postgresql://...");
  app.add_option("--bypass-snr-db", flags.bypass_snr_db, "Cleaner audio is not compensated")
      ->check(Between(-100, 200));
  DeclareSecurity(app, flags);
  DeclareOperation(app, flags);
  DeclareAdmission(app, flags);
  DeclareLimits(app, flags.limits);
}

CLI::App& DeclareAddKey(CLI::App& app, Flags& flags, Caller& caller) {
  CLI::App& command = *app.add_subcommand("add-key", "Make an API key, and print it once");
  command.footer(
      "Example:\n  earmark-server add-key login-app --keys keys.txt --role verify > login.key\n\n"
      "A running server takes it up on SIGHUP. To revoke a key, delete its line.\n"
      "Under the systemd unit, which holds a copy of the file, restart in place of SIGHUP.");
  command.add_option("NAME", caller.name, "What the log calls its holder")->required();
  command.add_option("--keys", flags.keys, "The file to add it to")
      ->type_name("FILE")
      ->envname("EARMARK_KEYS")
      ->required();
  command.add_option("--tenant", caller.tenant, "Whose speakers it reaches")->capture_default_str();
  command
      .add_option_function<std::string>(
          "--role", [&caller](const std::string& name) { caller.role = *ParseRole(name); },
          "verify (the default), enroll or admin")
      ->check(
          [](const std::string& name) { return std::string(MessageOf(ParseRole(name).status())); });
  return command;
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
              .bypass_snr_db = EngineOptions().bypass_snr_db,
              .workers = UsableCores()};
  CLI::App app("Serves Earmark's gRPC API, which says whether a recording is a person's voice.",
               "earmark-server");
  app.footer(kExamples);
  app.set_version_flag("--version", EARMARK_VERSION);
  Caller holder{.tenant = std::string(kDefaultTenant)};
  const CLI::App& add_key = DeclareAddKey(app, flags, holder);
  Declare(app, flags);
  AddVariables(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? EXIT_SUCCESS : kExitFailure);
  }
  if (add_key.parsed()) flags.new_key = holder;
  return flags;
}

}  // namespace earmark::server
