// The commands and flags of earmark-model. What a command does is in the file of its name, or in
// own_models.cc.
#include "core/cli/command_line.h"

#include <cstdio>
#include <map>
#include <memory>
#include <print>
#include <ranges>
#include <system_error>

#include <CLI/CLI.hpp>

#include "core/cli/evaluate.h"
#include "core/cli/extract.h"
#include "core/cli/identify.h"
#include "core/cli/info.h"
#include "core/cli/learn_noise.h"
#include "core/cli/mix.h"
#include "core/cli/own_models.h"
#include "core/cli/papers.h"
#include "core/cli/score.h"
#include "core/cli/train.h"
#include "core/data/command.h"

namespace earmark {
namespace {

// Declares commands, and runs the one that is chosen once all arguments are parsed.
class Program {
 public:
  template <typename Arguments>
  struct Command {
    CLI::App& flags;
    Arguments& arguments;
  };

  Program() {
    app_.require_subcommand(1)->set_version_flag("--version", EARMARK_VERSION);
    app_.footer("Run earmark-model COMMAND --help for a command's flags and examples.");
  }

  template <typename Arguments>
  Command<Arguments> Add(const char* name, const char* summary,
                         absl::Status (*run)(const Arguments&), const std::string& examples) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App& flags = *app_.add_subcommand(name, summary);
    flags.footer("Examples:\n" + examples)->callback([=, this] { status_ = run(*arguments); });
    flags.add_flag_callback("--allow-commands", AllowCommands, "Run the commands in a wav.scp");
    flags.option_defaults()->always_capture_default();
    return {flags, *arguments};
  }

  int Run(int argc, const char* const* argv) {
    constexpr int kFailure = 2;
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kFailure;
    } catch (const std::system_error& error) {  // From std::println or std::filesystem.
      status_ = absl::UnknownError(error.what());
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      status_.Update(absl::DataLossError("the results could not all be written"));
    }
    if (status_.ok()) return 0;
    std::println(stderr, "earmark-model: {}", MessageOf(status_));
    return kFailure;
  }

 private:
  CLI::App app_{"Trains, inspects and evaluates Earmark's models.", "earmark-model"};
  absl::Status status_;
};

// A flag that takes one of the names in a table of (name, value) pairs, in any letter case.
template <typename Value, typename Table>
CLI::Option* AddChoice(CLI::App& flags, const char* flag, Value& value, const Table& table,
                       const char* help) {
  std::vector<std::string> names;
  for (const std::string_view name : table | std::views::keys) names.emplace_back(name);
  const auto choose = [&value, table](const std::string& name) {
    value = std::ranges::find(table, name, &Table::value_type::first)->second;
  };
  return flags.add_option_function<std::string>(flag, choose, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->default_str(
          std::string(std::ranges::find(table, value, &Table::value_type::second)->first));
}

void AddModelsFlag(CLI::App& flags, std::filesystem::path& models) {
  flags.add_option("--models", models, "A folder of models, or one model file")
      ->envname("EARMARK_MODELS")
      ->default_str("the shipped models");
}

void AddScoringFlags(CLI::App& flags, ScoringArguments& scoring) {
  AddModelsFlag(flags, scoring.models);
  flags.add_option("--model", scoring.trial.model, "The model to use, if not the widest that fits");
  AddChoice(flags, "--compensation", scoring.trial.method, kMethodNames, "What to do about noise");
  flags.add_option("--iterations", scoring.trial.iterations, "How often to apply I-MAP and Kabsch");
  flags.add_option(
      "--noise-model", scoring.noise_model,
      "A noise model's file, or a shipped one's name, to use in place of the database");
  flags.add_option("--bypass-snr-db", scoring.engine.bypass_snr_db,
                   "Audio with a better SNR, in dB, is not compensated");
}

void AddTrain(Program& program) {
  const auto [flags, arguments] =
      program.Add("train", "Train models on your own recordings; run it again to resume", RunTrain,
                  "  earmark-model train data/train --output models\n"
                  "  earmark-model train recipe.txtpb --speech data/train --output models");
  flags
      .add_option("DIR_OR_RECIPE", arguments.speech_or_recipe,
                  "A data set for the default recipe, or a recipe's file")
      ->required();
  flags.add_option("--speech", arguments.speech, "A data set in place of the recipe's");
  flags.add_option("--data", arguments.data, "The folder that the recipe's paths are relative to");
  flags.add_option("-o,--output", arguments.output, "The folder to write the models to")
      ->required();
  flags.add_option("--seed", arguments.seed, "A seed in place of the recipe's");
}

void AddRefit(Program& program, const char* name, const char* summary,
              absl::Status (*run)(const RefitArguments&)) {
  const auto [flags, arguments] =
      program.Add(name, summary, run,
                  std::format("  earmark-model {0} data/callers --output models\n"
                              "  earmark-model {0} data/callers --noise lobby.wav --output models",
                              name));
  flags.add_option("DIR", arguments.directory, "A data set of a few dozen speakers")->required();
  flags.add_option("-o,--output", arguments.output, "The folder to write the models to")
      ->required();
  flags.add_option("--noise", arguments.noises, "Noises that the thresholds should hold in")
      ->default_str("");
  flags
      .add_option("--noisy", arguments.noisy, "For vectors: those of the same recordings in noise")
      ->default_str("");
  AddModelsFlag(flags, arguments.models);
  flags.add_option("--seed", arguments.seed, "Sets the draws of speech and noise");
}

void AddImportKaldi(Program& program) {
  const auto [flags, arguments] = program.Add(
      "import-kaldi", "Make a model of a Kaldi i-vector system", RunImportKaldi,
      "  earmark-model import-kaldi exp/system --speech data/dev --output models/kaldi.model");
  flags.add_option("DIR", arguments.folder, "The folder with the system's files")->required();
  flags
      .add_option("--speech", arguments.speech, "A data set to fit noise models and thresholds on")
      ->required();
  flags.add_option("-o,--output", arguments.output, "The file to write, NAME.model")->required();
  AddModelsFlag(flags, arguments.models);
  flags.add_option("--seed", arguments.seed, "Sets the draws of speech and noise");
}

void AddTrainVectors(Program& program) {
  const auto [flags, arguments] = program.Add(
      "train-vectors", "Train a model for the vectors of your own extractor", RunTrainVectors,
      "  earmark-model train-vectors vectors/clean --noisy vectors/cafe vectors/car -o net.model");
  flags.add_option("DIR", arguments.clean, "A data set of clean vectors")->required();
  flags
      .add_option("--noisy", arguments.noisy, "For each noise, the same recordings' vectors in it")
      ->default_str("");
  flags.add_option("-o,--output", arguments.output, "The file to write, NAME.model")->required();
  flags.add_option("--seed", arguments.seed, "Sets the draws of speakers and trials");
}

void AddExtract(Program& program) {
  const auto [flags, arguments] =
      program.Add("extract", "Write a data set's vectors, uncompensated", RunExtract,
                  "  earmark-model extract data/test --output vectors.ark\n"
                  "  earmark-model extract data/test --model narrowband --output vectors.npy");
  flags.add_option("DIR", arguments.directory, "A data set")->required();
  flags.add_option("-o,--output", arguments.output, "The file to write: .ark, .txt or .npy")
      ->required();
  AddModelsFlag(flags, arguments.models);
  flags.add_option("--model", arguments.model, "The model to use, if not the widest");
}

void AddInfo(Program& program) {
  const auto [flags, arguments] = program.Add("info", "Validate and describe models", RunInfo,
                                              "  earmark-model info\n"
                                              "  earmark-model info models/narrowband.model");
  flags.add_option("MODELS,--models", arguments.models, "A folder of models, or one model file")
      ->envname("EARMARK_MODELS")
      ->default_str("the shipped models");
}

void AddScore(Program& program) {
  const auto [flags, arguments] =
      program.Add("score", "Score a data set's trials as the server would", RunScore,
                  "  earmark-model score data/test > scores\n"
                  "  earmark-model score data/test --compensation imap-kabsch --iterations 2");
  flags.add_option("DIR", arguments.directory, "A data set with a file named trials")->required();
  AddScoringFlags(flags, arguments.scoring);
}

void AddIdentify(Program& program) {
  const auto [flags, arguments] = program.Add(
      "identify", "Say which enrolled speaker made each recording, with no trained model",
      RunIdentify,
      "  earmark-model identify data/enrol data/test > answers\n"
      "  earmark-model identify data/enrol data/noisy --compensation additive");
  flags.add_option("ENROL_DIR", arguments.enrolments, "A data set of the speakers")->required();
  flags.add_option("TEST_DIR", arguments.tests, "A data set of recordings by them")->required();
  AddChoice(flags, "--compensation", arguments.method, kIdentificationMethodNames,
            "What to do about noise and microphones");
}

// In place of the one method that AddScoringFlags takes.
void AddMethodsFlag(CLI::App& flags, std::vector<Method>& methods) {
  const std::map<std::string, Method> by_name(kMethodNames.begin(), kMethodNames.end());
  const auto choose = [&methods, by_name](const std::vector<std::string>& names) {
    methods.clear();
    for (const std::string& name : names) methods.push_back(by_name.at(name));
  };
  flags.remove_option(flags.get_option("--compensation"));
  flags.add_option_function<std::vector<std::string>>("--compensation", choose, "What to compare")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(by_name, CLI::ignore_case))
      ->default_str(std::format("{},{}", NameOf(methods.front()), NameOf(methods.back())));
}

void AddEvaluate(Program& program) {
  const auto [flags, arguments] = program.Add(
      "evaluate", "Measure the errors on a data set's trials, with and without noise", RunEvaluate,
      "  earmark-model evaluate data/test\n"
      "  earmark-model evaluate data/test --noise cafe.wav car.wav --snr 0,10 --report noise.html\n"
      "  earmark-model evaluate data/test --g711 --compensation none,imap,pmc --json");
  EvaluationPlan& plan = arguments.plan;
  flags.add_option("DIR", plan.directory, "A data set with a file named trials")->required();
  AddScoringFlags(flags, arguments.scoring);
  AddMethodsFlag(flags, plan.methods);
  flags.add_option("--noise", plan.noises, "Noises to add to the test side")->default_str("");
  flags.add_option("--snr", plan.snrs_db, "In dB; each noise is added at each")
      ->check(CLI::Number)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("");
  flags.add_flag("--mixed", plan.mixed, "Draw each recording's noise, and its SNR from LOW,HIGH");
  flags.add_flag("--both-sides", plan.treatment.noisy_enrolment, "Add the noise to enrolments too");
  flags.add_option("--learned", plan.learned, "A noise model's file for each noise, in order")
      ->default_str("")
      ->excludes("--noise-model");
  flags.add_option("--test-seconds", plan.treatment.test_seconds, "Cut the test side to so many");
  flags.add_flag("--g711", plan.treatment.g711, "Pass both sides through a telephone line");
  flags.add_option("--seed", plan.seed, "Sets the draws of the noise and of the intervals");
  flags.add_flag("--json", arguments.json, "Print JSON in place of the table");
  flags.add_option("--report", arguments.report, "Also write an HTML page with plots to this file");
}

void AddPapers(Program& program) {
  const auto [flags, arguments] =
      program.Add("papers", "Repeat the experiments of the two papers", RunPapers,
                  "  earmark-model papers models/recipe.txtpb --data ../shared --plot papers.svg");
  flags.add_option("RECIPE", arguments.recipe, "The recipe of the models")->required();
  flags.add_option("--data", arguments.data, "The shared folder of speech and noise")->required();
  AddModelsFlag(flags, arguments.models);
  flags.add_option("--model", arguments.model, "The model to use, if not the widest");
  flags.add_option("--plot", arguments.plot, "Also write an SVG plot to this file");
}

void AddLearnNoise(Program& program) {
  const auto [flags, arguments] = program.Add(
      "learn-noise", "Fit a noise model, for `earmark noise add`", RunLearnNoise,
      "  earmark-model learn-noise lobby.wav --speech data/train --output lobby.noise\n"
      "  earmark-model learn-noise calls/*.wav --speech data/train --snr 5,15 --output cab.noise");
  flags.add_option("NOISE", arguments.noises, "Recordings of the noise, alone or behind speech")
      ->required()
      ->default_str("");
  flags.add_option("--speech", arguments.speech, "A data set of clean speech, by many speakers")
      ->required();
  flags.add_option("-o,--output", arguments.output, "The file to write")->required();
  flags.add_option("--snr", arguments.snrs_db, "The SNRs to fit, in dB")->delimiter(',');
  flags.add_option("--name", arguments.name, "What requests will call it")
      ->default_str("the output's stem");
  AddChoice(flags, "--source", arguments.source, kNoiseSourceNames,
            "Whether the noise is all of a recording, or the pauses of its speech");
  AddModelsFlag(flags, arguments.models);
  flags.add_option("--seed", arguments.seed, "Sets the draws of speech and noise");
}

void AddMix(Program& program) {
  const auto [flags, arguments] = program.Add(
      "mix", "Write noisy copies of a recording or a data set", RunMix,
      "  earmark-model mix call.wav --noise cafe.wav --snr 5 --output noisy.wav\n"
      "  earmark-model mix data/test --noise *.opus --snr 0,20 --tests-only --output noisy");
  flags.add_option("SPEECH", arguments.speech, "A recording or a data set")->required();
  flags.add_option("--noise", arguments.noises, "Each recording gets one of these")
      ->required()
      ->default_str("");
  flags.add_option("--snr", arguments.snr_db, "In dB: one value, or LOW,HIGH to draw between")
      ->required()
      ->delimiter(',')
      ->expected(1, 2)
      ->default_str("");
  flags.add_option("-o,--output", arguments.output, "A WAV file, or a new folder for a data set")
      ->required();
  flags.add_flag("--tests-only", arguments.tests_only, "Leave the trials' enrolments clean");
  flags.add_option("--seed", arguments.seed, "Sets the draws of noise, offset and SNR");
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv) {
  Program program;
  AddTrain(program);
  AddRefit(program, "adapt", "Refit back ends, priors and thresholds to your speakers", RunAdapt);
  AddRefit(program, "calibrate", "Refit only the thresholds to your speakers", RunCalibrate);
  AddImportKaldi(program);
  AddTrainVectors(program);
  AddInfo(program);
  AddExtract(program);
  AddScore(program);
  AddIdentify(program);
  AddEvaluate(program);
  AddMix(program);
  AddPapers(program);
  AddLearnNoise(program);
  return program.Run(argc, argv);
}

}  // namespace earmark
