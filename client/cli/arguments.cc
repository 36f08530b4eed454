#include "client/cli/arguments.h"

#include <format>
#include <map>

#include <CLI/CLI.hpp>
#include <google/protobuf/stubs/common.h>

#include "client/cli/report.h"

namespace earmark::client {
namespace {

constexpr const char* kOverview = R"(Examples:
  earmark enroll alice first.wav second.wav
  earmark verify alice call.mp3
  earmark --json compare first.wav call.mp3

A FILE is audio, an i-vector as text or a saved voiceprint; - is standard input.
verify and compare exit with 0 for accept, 1 for reject, 2 for an error, 3 for inconclusive.)";

// The server could not even parse a request with other text.
std::string RequireUtf8(const std::string& text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(text) ? "" : "must be UTF-8 text";
}

// Declares the commands and their flags, which all write into one Arguments.
class Grammar {
 public:
  Grammar(CLI::App& app, Arguments& arguments) : app_(app), arguments_(arguments) {}

  void Declare() {
    app_.footer(kOverview)->require_subcommand(1)->fallthrough();
    app_.set_version_flag("--version", EARMARK_VERSION);
    AddGlobalFlags();

    CLI::App& enroll = AddCommand(app_, Command::kEnroll, "enroll", "Add recordings to a speaker",
                                  "  earmark enroll alice first.wav second.flac");
    AddSpeaker(enroll);
    AddFiles(enroll, "Recordings of the speaker; all are added, or none");

    CLI::App& verify = AddCommand(app_, Command::kVerify, "verify", "Is this an enrolled speaker?",
                                  "  earmark verify alice call.wav --false-accept-rate 0.001\n"
                                  "  earmark verify alice - --format ulaw < call");
    AddSpeaker(verify);
    AddFiles(verify, "The voice to judge")->expected(1)->allow_extra_args(false);
    AddTrialFlags(verify);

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

    AddNoiseCommands();
    AddCommand(app_, Command::kInfo, "info", "Show the server's models and limits",
               "  earmark info");
  }

 private:
  void AddGlobalFlags() {
    app_.add_option("--server", arguments_.client.server, "The server to call")
        ->type_name("HOST:PORT")
        ->envname("EARMARK_SERVER")
        ->capture_default_str();
    app_.add_flag("--json", arguments_.json, "Print the response as JSON");
    app_.add_option_function<int>(
            "--timeout",
            [this](int seconds) { arguments_.client.timeout = std::chrono::seconds(seconds); },
            "Seconds to wait for the answer (60)")
        ->check(CLI::Range(1, 86'400));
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
    command.add_option("--rate", input.sample_rate_hz, "Sample rate of headerless audio, in Hz");
    command.add_option("--channels", input.channels, "Channels of headerless audio (1)");
    command.add_option("--channel", input.channel, "The channel to use, counted from 1");
    command.add_option("--speech-seconds", input.speech_seconds, "Speech behind an i-vector");
    command.add_option("--snr", input.snr_db, "SNR of the audio behind an i-vector, in dB");
    return command.add_option("FILE", arguments_.files, description)->required();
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
            [&trial, methods](const std::string& name) { trial.set_method(methods.at(name)); },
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
  CLI::App app("Asks an Earmark server whether a recording is a person's voice.", "earmark");
  Grammar grammar(app, arguments);
  grammar.Declare();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? ExitStatus::kSuccess : ExitStatus::kError);
  }
  return arguments;
}

}  // namespace earmark::client
