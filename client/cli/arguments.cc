#include "client/cli/arguments.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <map>
#include <print>

#include <CLI/CLI.hpp>
#include <google/protobuf/stubs/common.h>

#include "client/cli/report.h"

namespace earmark::client {
namespace {

constexpr const char* kOverview = R"(Examples:
  earmark enroll alice first.wav second.wav
  earmark verify alice call.mp3
  earmark --json compare first.wav call.mp3
  earmark --server voice.example.com:50051 --api-key-file login.key identify call.mp3

A FILE is audio, an i-vector as text or a saved voiceprint; - is standard input.
verify, compare and identify exit with 0 for accept, 1 for reject, 2 for an error, and 3 for
inconclusive.)";

// The server could not even parse a request with other text.
std::string RequireUtf8(const std::string& text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(text) ? "" : "must be UTF-8 text";
}

// Unlike CLI::Range, this refuses NaN.
std::string RequirePositive(const std::string& text) {
  const double value = std::strtod(text.c_str(), nullptr);
  return value > 0 && value <= 1e7 ? "" : "must be above 0, and at most 10,000,000";
}

bool HasOperand(const CLI::App* command) {
  return std::ranges::any_of(command->get_options(), [](const CLI::Option* option) {
    return option->get_positional() && !option->empty();
  });
}

// Declares the commands and their flags, which all write into one Arguments.
class Grammar {
 public:
  Grammar(CLI::App& app, Arguments& arguments) : app_(app), arguments_(arguments) {}

  void Declare() {
    app_.footer(kOverview)->require_subcommand(1)->fallthrough();
    app_.set_version_flag("--version", EARMARK_VERSION);
    AddGlobalFlags();
    AddSecurityFlags();
    AddEnroll();
    AddVerify();

    CLI::App& compare = AddCommand(app_, Command::kCompare, "compare", "Are these the same voice?",
                                   "  earmark compare known.wav call.wav --compensation none\n"
                                   "  earmark compare alice.voiceprint call.wav");
    AddFiles(compare, "The known voice, then the voice to judge")->expected(2);
    AddTrialFlags(compare);

    CLI::App& extract = AddCommand(app_, Command::kExtract, "extract", "Make a voiceprint to keep",
                                   "  earmark extract a.wav b.wav --output alice.voiceprint\n"
                                   "  earmark extract a.wav --json");
    AddFiles(extract, "Recordings of one person");
    extract.add_option("-o,--output", arguments_.output, "Save it here, as NAME.voiceprint");

    AddScore();
    AddIdentify();
    AddSpeakerCommands();
    AddNoiseCommands();
    AddCommand(app_, Command::kInfo, "info", "Show the server's models and limits",
               "  earmark info");
    AddCommand(app_, Command::kHealth, "health", "Exit with 0 if the server is serving",
               "  earmark --server 127.0.0.1:50052 health");
    AddLoad();
  }

 private:
  void AddGlobalFlags() {
    app_.add_option("--server", arguments_.client.server, "The server to call")
        ->type_name("HOST:PORT")
        ->envname("EARMARK_SERVER")
        ->capture_default_str();
    app_.add_flag("--json", arguments_.json, "Print the response as JSON");
    app_.add_option_function<int>(
            "--timeout-seconds",
            [this](int seconds) { arguments_.client.timeout = std::chrono::seconds(seconds); },
            "Seconds to wait for the answer (60)")
        ->check(CLI::Range(1, 86'400));
  }

  void AddSecurityFlags() {
    const auto add_file = [&](const char* flag, const char* variable, std::string& path,
                              const char* description) {
      return app_.add_option(flag, path, description)->type_name("FILE")->envname(variable);
    };
    CredentialFiles& files = arguments_.credentials;
    add_file("--api-key-file", "EARMARK_API_KEY_FILE", files.api_key,
             "The API key; or set EARMARK_API_KEY");
    add_file("--tls-ca", "EARMARK_TLS_CA", files.authorities,
             "Who signed the server's certificate");
    add_file("--tls-client-cert", "EARMARK_TLS_CLIENT_CERT", files.certificate_chain,
             "A client certificate");
    add_file("--tls-client-key", "EARMARK_TLS_CLIENT_KEY", files.private_key, "Its private key");
    app_.add_flag_function(
            "--tls,!--plaintext", [this](std::int64_t votes) { arguments_.client.tls = votes > 0; },
            "By default, TLS is used beyond loopback and with --tls-ca or --tls-client-cert")
        ->envname("EARMARK_TLS");
  }

  void AddEnroll() {
    CLI::App& enroll = AddCommand(app_, Command::kEnroll, "enroll", "Add recordings to a speaker",
                                  "  earmark enroll alice first.wav second.flac\n"
                                  "  earmark enroll alice new.wav --replace --request-id 7f3a");
    AddSpeaker(*enroll.alias("enrol"));
    AddFiles(enroll, "Recordings of the speaker; all are added, or none");
    enroll.add_flag("--replace", arguments_.replace, "Drop the speaker's earlier recordings");
    enroll.add_option("--request-id", arguments_.request_id, "Makes the command safe to repeat")
        ->check(RequireUtf8);
  }

  void AddVerify() {
    CLI::App& verify = AddCommand(app_, Command::kVerify, "verify", "Is this an enrolled speaker?",
                                  "  earmark verify alice call.wav --false-accept-rate 0.001\n"
                                  "  earmark verify --voiceprint alice.voiceprint call.wav\n"
                                  "  arecord -t raw -f MU_LAW | earmark verify alice - --stream "
                                  "--format ulaw");
    AddSpeaker(verify);
    AddFile(verify, "The voice to judge");
    AddTrialFlags(verify);
    verify.add_flag("--voiceprint", arguments_.claims_voiceprint,
                    "SPEAKER is a file from `earmark extract`");
    CLI::Option* stream = verify.add_flag(
        "--stream", arguments_.stream, "Send audio as it comes, and stop once there is a decision");
    verify.add_flag("--wait-for-end", arguments_.wait_for_end, "Make no early decision")
        ->needs(stream);
  }

  void AddScore() {
    CLI::App& score = AddCommand(app_, Command::kScore, "score", "Score many against many",
                                 "  earmark score calls/*.wav --against known/*.voiceprint");
    AddFiles(score, "The voices to judge");
    score.add_option("--against", arguments_.enrolments, "The known voices")
        ->type_name("FILE")
        ->required();
    AddTrialFlags(score);
  }

  void AddIdentify() {
    CLI::App& identify =
        AddCommand(app_, Command::kIdentify, "identify", "Whose voice is this?",
                   "  earmark identify call.wav\n"
                   "  earmark identify call.wav --max-candidates 1 --among alice bob");
    AddFile(identify, "The voice to find");
    identify.add_option("--among", arguments_.among, "Choose among these, and not all speakers")
        ->type_name("SPEAKER")
        ->check(RequireUtf8);
    identify.add_option("--max-candidates", arguments_.max_candidates,
                        "Candidates to show, 1 to 100 (5)");
    AddTrialFlags(identify);
  }

  void AddLoad() {
    CLI::App& command = AddCommand(app_, Command::kLoad, "load", "Measure throughput and latency",
                                   "  earmark load calls/*.wav --concurrency 16\n"
                                   "  earmark load calls/*.wav --rate 200 --rpc verify,identify");
    load::Options& options = arguments_.load;
    const std::map<std::string, load::Rpc> rpcs(load::kRpcNames.begin(), load::kRpcNames.end());
    const auto set_rpcs = [&options, rpcs](const std::vector<std::string>& names) {
      options.rpcs.clear();
      for (const std::string& name : names) options.rpcs.push_back(rpcs.at(name));
    };
    command
        .add_option_function<std::vector<std::string>>("--rpc", set_rpcs,
                                                       "What to call, in turn (verify)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(CLI::IsMember(rpcs, CLI::ignore_case));
    command
        .add_option("--concurrency", options.concurrency,
                    "The most calls in flight (8, or what the rate needs)")
        ->check(CLI::Range(1, 10'000));
    command.add_option("--rate", options.rate, "Calls a second, however slow the answers are")
        ->check(RequirePositive);
    command.add_option("--seconds", options.seconds, "How long to go on (10)")
        ->check(RequirePositive);
    AddFiles(command, "Recordings or vectors; each is held against its own voice");
    AddTrialFlags(command);
  }

  void AddSpeakerCommands() {
    CLI::App& speakers = *app_.add_subcommand("speakers", "List, show, delete or move speakers");
    speakers.require_subcommand(1);
    AddCommand(speakers, Command::kListSpeakers, "list", "Show all speakers, oldest first",
               "  earmark speakers list");
    AddSpeaker(AddCommand(speakers, Command::kShowSpeaker, "show", "Describe a speaker",
                          "  earmark speakers show alice"));
    AddSpeaker(AddCommand(speakers, Command::kDeleteSpeaker, "delete", "Erase a speaker",
                          "  earmark speakers delete alice"));
    AddSpeaker(AddCommand(speakers, Command::kUnlockSpeaker, "unlock",
                          "Forgive the failed attempts against a speaker",
                          "  earmark speakers unlock alice"));
    AddCommand(speakers, Command::kExportSpeakers, "export", "Write all speakers and voiceprints",
               "  earmark speakers export speakers.jsonl\n"
               "  earmark speakers export | earmark --server 127.0.0.1:50052 speakers import -")
        .add_option("FILE", arguments_.speakers_file, "By default, standard output");
    CLI::App& import =
        AddCommand(speakers, Command::kImportSpeakers, "import", "Store exported speakers",
                   "  earmark speakers import speakers.jsonl");
    import.add_option("FILE", arguments_.speakers_file, "From `speakers export`")->required();
    import.add_flag("--replace", arguments_.replace, "Overwrite those with another voiceprint");
  }

  void AddNoiseCommands() {
    CLI::App& noise = *app_.add_subcommand("noise", "List, add or delete noise models")
                           ->footer("Make a noise model with earmark-model learn-noise.");
    noise.require_subcommand(1);
    AddCommand(noise, Command::kListNoise, "list", "Show the shipped and added noise models",
               "  earmark noise list");

    CLI::App& add = AddCommand(noise, Command::kAddNoise, "add", "Store a learned noise model",
                               "  earmark noise add kiosk.noise\n"
                               "  earmark noise add kiosk.noise --name lobby");
    add.add_option("FILE", arguments_.noise_file, "From earmark-model learn-noise")->required();
    add.add_option("--name", arguments_.noise_name, "A name in place of the one in the file")
        ->check(RequireUtf8);

    AddCommand(noise, Command::kDeleteNoise, "delete", "Delete an added noise model",
               "  earmark noise delete kiosk")
        .add_option("NAME", arguments_.noise_name, "The noise model's name")
        ->required()
        ->check(RequireUtf8);
  }

  CLI::App& AddCommand(CLI::App& parent, Command command, const std::string& name,
                       const std::string& summary, std::string_view examples) {
    return *parent.add_subcommand(name, summary)
                ->footer(std::format("Examples:\n{}\n\nSee earmark --help for --server and --json.",
                                     examples))
                ->callback([this, command] { arguments_.command = command; });
  }

  void AddSpeaker(CLI::App& command) {
    command.add_option("SPEAKER", arguments_.speaker_id, "The speaker's id")
        ->required()
        ->check(RequireUtf8);
  }

  CLI::Option* AddFiles(CLI::App& command, const std::string& description) {
    InputOptions& input = arguments_.input;
    command.add_option("--model", *arguments_.trial.mutable_model(), "Use only this model")
        ->check(RequireUtf8);
    command.add_option("--format", input.format, "What a FILE holds, if its name does not say")
        ->transform(CLI::IsMember(FormatNames(), CLI::ignore_case));
    command.add_option("--sample-rate-hz", input.sample_rate_hz,
                       "Sample rate of headerless audio, in Hz");
    command.add_option("--channels", input.channels, "Channels of headerless audio (1)");
    command.add_option("--channel", input.channel, "The channel to use, counted from 1");
    command.add_option("--speech-seconds", input.speech_seconds, "Speech behind an i-vector");
    command.add_option("--snr", input.snr_db, "SNR of the audio behind an i-vector, in dB");
    return command.add_option("FILE", arguments_.files, description)->required();
  }

  void AddFile(CLI::App& command, const std::string& description) {
    AddFiles(command, description)->expected(1)->allow_extra_args(false);
  }

  void AddTrialFlags(CLI::App& command) {
    v1::TrialOptions& trial = arguments_.trial;
    std::map<std::string, v1::Compensation::Method> methods;
    for (int number = v1::Compensation::NONE; number <= v1::Compensation::Method_MAX; ++number) {
      const auto method = static_cast<v1::Compensation::Method>(number);
      methods.emplace(NameOf(method), method);
    }
    command.add_option_function<double>(
        "--false-accept-rate", [&trial](double rate) { trial.set_false_accept_rate(rate); },
        "The share of impostors that may be accepted (0.01)");
    command
        .add_option_function<std::string>(
            "--compensation",
            [&trial, methods](const std::string& name) {
              trial.set_compensation(methods.at(name));
            },
            "How to compensate noise (pmc-imap-kabsch)")
        ->transform(CLI::IsMember(methods, CLI::ignore_case));
    command.add_option_function<int>(
        "--iterations", [&trial](int count) { trial.set_iterations(count); },
        "Rounds of I-MAP and Kabsch, 1 to 8 (1)");
    command.add_option("--noise-model", *trial.mutable_noise_model(), "Use only this noise model")
        ->check(RequireUtf8);
  }

  CLI::App& app_;
  Arguments& arguments_;
};

}  // namespace

std::expected<Arguments, ExitStatus> ParseArguments(int argc, const char* const* argv) {
  Arguments arguments;
  // No flag takes the key itself, because any user can read a command line.
  if (const char* key = std::getenv("EARMARK_API_KEY")) arguments.client.api_key = key;
  CLI::App app("Asks an Earmark server whether a recording is a person's voice.", "earmark");
  Grammar grammar(app, arguments);
  grammar.Declare();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && !app.remaining().empty())
      std::println(stderr, "earmark: {:?} is no command", app.remaining().front());
    // In a script, a speaker's id of "--help" must not end as an acceptance does.
    const bool only_asks =
        app.exit(error) == 0 && std::ranges::none_of(app.get_subcommands(), HasOperand);
    return std::unexpected(only_asks ? ExitStatus::kSuccess : ExitStatus::kError);
  }
  return arguments;
}

}  // namespace earmark::client
