#include "core/evaluation/summary.h"

#include <algorithm>
#include <ranges>

#include <google/protobuf/util/json_util.h>

#include "earmark/format/v1/evaluation.pb.h"

namespace earmark {
namespace {

using ResultMessage = format::v1::Evaluation::Result;

struct Column {
  const char* heading;
  const char* unit;
  double scale;
  format::v1::Evaluation::Estimate* (ResultMessage::*field)();
};

constexpr PerMeasure<Column> kColumns{{
    {"EER", "%", 100, &ResultMessage::mutable_eer},
    {"min DCF", "", 1, &ResultMessage::mutable_min_dcf},
    {"actual DCF", "", 1, &ResultMessage::mutable_actual_dcf},
    {"Cllr", "bits", 1, &ResultMessage::mutable_cllr},
    {"false accepts", "%", 100, &ResultMessage::mutable_false_accepts},
    {"false rejects", "%", 100, &ResultMessage::mutable_false_rejects},
}};

Cell ToCell(const Estimate& estimate, const Column& column) {
  const auto show = [&](double value) { return std::format("{:.2f}", value * column.scale); };
  return {.text = show(estimate.value), .aside = show(estimate.low) + '-' + show(estimate.high)};
}

}  // namespace

std::vector<std::string> Describe(const Evaluation& evaluation) {
  const EvaluationPlan& plan = evaluation.plan;
  std::vector sentences{
      std::format("The data set {} has {} trials among {} speakers, {} of them targets.",
                  Printable(plan.directory.string()), evaluation.trials, evaluation.speakers,
                  evaluation.targets)};
  const TrialOptions& options = evaluation.options;
  if (!options.model.empty()) sentences.push_back(std::format("The model is {}.", options.model));
  if (!options.noise_model.empty()) {
    sentences.push_back(std::format("The noise model is {}.", options.noise_model));
  }
  if (options.iterations > 1) {
    sentences.push_back(std::format("I-MAP and Kabsch are applied {} times.", options.iterations));
  }
  if (const auto seconds = plan.treatment.test_seconds) {
    sentences.push_back(std::format("The test side is cut to its first {:g} s.", *seconds));
  }
  if (!plan.noises.empty()) {
    sentences.push_back(std::format(
        "Noise is added to {}.", plan.treatment.noisy_enrolment ? "both sides" : "the test side"));
  }
  if (plan.mixed) {
    const auto [lowest, highest] = std::ranges::minmax(plan.snrs_db);
    sentences.push_back(
        std::format("Each recording gets one of the noises, at {:g} to {:g} dB.", lowest, highest));
  }
  if (!plan.learned.empty()) {
    sentences.emplace_back("Each noise has its own noise model, in place of the database.");
  }
  if (plan.treatment.g711) sentences.emplace_back("Both sides go through G.711 at 8 kHz.");
  sentences.push_back(std::format(
      "Thresholds are set for {:g}% false accepts. Under each figure is its 95% interval.",
      100 * options.false_accept_rate));
  return sentences;
}

Table ResultsTable(const Evaluation& evaluation) {
  Table table{.rows = {{{"condition"}, {"compensation"}}}, .name_columns = 2};
  for (const Column& column : kColumns)
    table.rows.front().emplace_back(column.heading, column.unit);
  table.rows.front().emplace_back("unscored");
  for (const Result& result : evaluation.results) {
    const bool first = result.method == evaluation.plan.methods.front();
    std::vector<Cell> row{{first ? result.condition : ""}, {std::string(NameOf(result.method))}};
    row.append_range(std::views::zip_transform(ToCell, result.estimates, kColumns));
    row.emplace_back(std::to_string(result.unscored));
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<std::string> ExplainUnscored(const Evaluation& evaluation) {
  std::vector<std::string> sentences;
  sentences.reserve(evaluation.unscored_reasons.size());
  for (const auto& [reason, example] : evaluation.unscored_reasons) {
    sentences.push_back(
        std::format("Unscored for {}, and so rejected, as in {}", reason, Printable(example)));
  }
  return sentences;
}

std::string AsText(const Evaluation& evaluation) {
  std::string text;
  for (const std::string& sentence : Describe(evaluation)) text += sentence + '\n';
  text += '\n' + ResultsTable(evaluation).AsText();
  for (const std::string& sentence : ExplainUnscored(evaluation)) text += sentence + '\n';
  return text;
}

absl::StatusOr<std::string> AsJson(const Evaluation& evaluation) {
  format::v1::Evaluation message;
  message.set_trials(evaluation.trials);
  message.set_targets(evaluation.targets);
  message.set_speakers(evaluation.speakers);
  message.set_false_accept_rate(evaluation.options.false_accept_rate);
  for (const Result& result : evaluation.results) {
    ResultMessage& out = *message.add_results();
    out.set_condition(result.condition);
    if (result.snr_db) {
      out.set_noise(result.noise);
      out.set_snr_db(*result.snr_db);
    }
    out.set_compensation(std::string(NameOf(result.method)));
    for (const auto& [estimate, column] : std::views::zip(result.estimates, kColumns)) {
      auto& field = *(out.*column.field)();
      field.set_value(estimate.value);
      field.set_low(estimate.low);
      field.set_high(estimate.high);
    }
    out.set_unscored(result.unscored);
  }
  for (const auto& [reason, example] : evaluation.unscored_reasons) {
    auto& out = *message.add_unscored_reasons();
    out.set_reason(reason);
    out.set_example(Printable(example));
  }

  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) return absl::InternalError(status.ToString());
  return json;
}

}  // namespace earmark
