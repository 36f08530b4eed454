#include "core/engine/batch.h"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <tuple>

#include "core/engine/reasons.h"
#include "core/engine/shelf.h"
#include "core/math/kernels.h"

namespace earmark {
namespace {

// The inputs of one list that cover the same models.
struct Group {
  std::vector<std::size_t> places;
  std::map<const Model*, Shelf> shelves;
};

// The enrolments, or the probes. It keeps no audio, which once decoded could fill any memory.
class List {
 public:
  List(std::string_view name, std::span<const Input> inputs, const Engine& engine,
       const TrialOptions& options, const std::function<absl::Status()>& may_go_on)
      : name_(name), inputs_(inputs), engine_(engine), options_(options), may_go_on_(may_go_on) {}

  // Groups the inputs, and embeds each under the model that most of its trials will use. Returns
  // why each cannot be judged.
  absl::StatusOr<std::vector<absl::Status>> Read() {
    std::vector<absl::Status> problems;
    for (std::size_t place = 0; place < inputs_.size(); ++place) {
      const absl::Status& problem = problems.emplace_back(Admit(place));
      if (!IsInconclusive(problem)) RETURN_IF_ERROR(problem);
    }
    return problems;
  }

  // Opens the group's inputs again if they have not been seen under `model`.
  absl::StatusOr<const Shelf*> ShelfOf(Group& group, const Model& model) const {
    Shelf& shelf = group.shelves[&model];
    for (const std::size_t place : group.places | std::views::drop(shelf.size())) {
      ASSIGN_OR_RETURN(const Side side, Open(place));
      ASSIGN_OR_RETURN(Embedding embedding, Embed(side, model, options_));
      shelf.Add(std::move(embedding));
    }
    return &shelf;
  }

  std::map<Coverage, Group>& groups() { return groups_; }

 private:
  [[nodiscard]] absl::StatusOr<Side> Open(std::size_t place) const {
    RETURN_IF_ERROR(may_go_on_());
    return InContext(std::format("{}[{}]", name_, place),
                     engine_.Open(inputs_[place], options_.model));
  }

  absl::Status Admit(std::size_t place) {
    ASSIGN_OR_RETURN(const Side side, Open(place));
    ASSIGN_OR_RETURN(const Model* model, engine_.ChooseModel(side, options_));
    ASSIGN_OR_RETURN(Embedding embedding, Embed(side, *model, options_));
    Group& group = groups_[CoverageOf(side, engine_.models())];
    group.places.push_back(place);
    group.shelves[model].Add(std::move(embedding));
    return absl::OkStatus();
  }

  std::string_view name_;
  std::span<const Input> inputs_;
  const Engine& engine_;
  const TrialOptions& options_;
  const std::function<absl::Status()>& may_go_on_;
  std::map<Coverage, Group> groups_;
};

// The rows of a shelf, in sets that calibration cannot tell apart.
std::vector<std::vector<Index>> ByConditions(const Shelf& shelf) {
  std::map<std::tuple<std::optional<float>, std::optional<float>, bool>, std::vector<Index>> sets;
  for (Index row = 0; row < shelf.size(); ++row) {
    const Embedding& each = shelf.Summary(row);
    sets[{each.conditions.speech_seconds, each.conditions.snr_db, each.lacks_pmc}].push_back(row);
  }
  return {std::from_range, sets | std::views::values | std::views::as_rvalue};
}

// Under given conditions the calibrated score is a straight line in the raw one.
Matrix Scores(const Shelf& enrolments, const Shelf& probes, const TrialOptions& options) {
  Matrix scores = Product(enrolments.coordinates(), Matrix(probes.coordinates().transpose()));
  const std::vector<std::vector<Index>> column_sets = ByConditions(probes);
  RowVector gains(probes.size());
  RowVector offsets(probes.size());
  for (const std::vector<Index>& rows : ByConditions(enrolments)) {
    const Embedding& enrolment = enrolments.Summary(rows.front());
    for (const std::vector<Index>& columns : column_sets) {
      const Embedding& probe = probes.Summary(columns.front());
      const auto calibrated = [&](double raw) {
        return CalibrationFor(enrolment, probe, options)
            .Apply(raw, enrolment.conditions, probe.conditions, options.false_accept_rate)
            .score;
      };
      const double offset = calibrated(0);
      const double gain = calibrated(1) - offset;
      for (const Index column : columns) {
        gains[column] = static_cast<float>(gain);
        offsets[column] = static_cast<float>(offset + gain * probes.biases()[column]);
      }
    }
    for (const Index row : rows) {
      auto line = scores.row(row).array();
      line = (line + enrolments.biases()[row]) * gains.array() + offsets.array();
    }
  }
  return scores;
}

}  // namespace

absl::StatusOr<BatchScores> ScoreBatch(const Engine& engine, std::span<const Input> enrolments,
                                       std::span<const Input> probes, const TrialOptions& options,
                                       const std::function<absl::Status()>& may_go_on) {
  RETURN_IF_ERROR(options.Validate());
  List left("enrolments", enrolments, engine, options, may_go_on);
  List right("probes", probes, engine, options, may_go_on);
  BatchScores batch{.scores = std::vector(enrolments.size() * probes.size(),
                                          std::numeric_limits<float>::quiet_NaN())};
  ASSIGN_OR_RETURN(batch.enrolments, left.Read());
  ASSIGN_OR_RETURN(batch.probes, right.Read());

  Matrix::MapType all(batch.scores.data(), std::ssize(enrolments), std::ssize(probes));
  for (auto& [left_models, rows] : left.groups()) {
    for (auto& [right_models, columns] : right.groups()) {
      const auto shared = [&](const Model& model) {
        return std::ranges::contains(left_models, &model) &&
               std::ranges::contains(right_models, &model);
      };
      const absl::StatusOr<const Model*> model = engine.ChooseModel(shared, options);
      if (!model.ok()) continue;
      ASSIGN_OR_RETURN(const Shelf* enrolled, left.ShelfOf(rows, **model));
      ASSIGN_OR_RETURN(const Shelf* probed, right.ShelfOf(columns, **model));
      all(rows.places, columns.places) = Scores(*enrolled, *probed, options);
    }
  }
  return batch;
}

}  // namespace earmark
