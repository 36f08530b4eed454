#include "core/engine/gallery.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <queue>
#include <unordered_map>
#include <utility>

#include "core/engine/reasons.h"
#include "core/engine/shelf.h"

namespace earmark {
namespace {

// Calibration costs far more than a dot product, and moves a voice only a few places. So beyond
// those that were asked for, only this many of the highest raw scores are calibrated.
constexpr Index kRunnersUp = 200;

// Voices that cover the same models, with a shelf for each model. A row is one voice throughout.
struct Section {
  std::vector<std::int64_t> keys;
  std::vector<std::string> names;
  std::map<const Model*, Shelf> shelves;
};

struct Place {
  Section* section;
  Index row;
};

// A section under the model that it shares with the probe.
struct Search {
  const Section* section;
  const Model* model;
};

std::vector<Index> HighestRawScores(const Shelf& shelf, const Projection& probe, Index count) {
  constexpr Index kBlockRows = 1024;  // So that the scores stay in the cache.
  using Scored = std::pair<float, Index>;
  std::priority_queue<Scored, std::vector<Scored>, std::greater<>> best;
  float bar = -std::numeric_limits<float>::infinity();
  Vector scores;
  for (Index first = 0; first < shelf.size(); first += kBlockRows) {
    const Index rows = std::min(kBlockRows, shelf.size() - first);
    scores = shelf.biases().segment(first, rows);
    scores.noalias() += shelf.coordinates().middleRows(first, rows) * probe.coordinates;
    for (Index i = 0; i < rows; ++i) {
      if (scores[i] < bar) continue;
      best.emplace(scores[i], first + i);
      if (std::ssize(best) <= count) continue;
      best.pop();
      bar = best.top().first;
    }
  }
  std::vector<Index> highest;
  for (; !best.empty(); best.pop()) highest.push_back(best.top().second);
  return highest;
}

absl::StatusOr<Identification> Unjudged(const absl::Status& failure) {
  if (IsInconclusive(failure)) return Identification{.reason = failure};
  return failure;
}

}  // namespace

struct Gallery::Contents {
  const Engine& engine;
  const TrialOptions options;
  std::map<Coverage, Section> sections;
  std::unordered_map<std::int64_t, Place> places;
};

Gallery::Gallery(const Engine& engine, TrialOptions options)
    : contents_(std::make_unique<Contents>(engine, std::move(options))) {}
Gallery::Gallery(Gallery&&) noexcept = default;
Gallery& Gallery::operator=(Gallery&&) noexcept = default;
Gallery::~Gallery() = default;

void Gallery::Put(std::int64_t key, std::string name, const v1::Voiceprint& voiceprint) {
  Remove(key);
  Coverage coverage;
  std::vector<Embedding> embeddings;
  if (const absl::StatusOr<Side> side = contents_->engine.Open(voiceprint); side.ok()) {
    for (const Model* model : CoverageOf(*side, contents_->engine.models())) {
      absl::StatusOr<Embedding> embedding = Embed(*side, *model, contents_->options);
      if (!embedding.ok()) continue;  // The model lacks the noise model that was named.
      coverage.push_back(model);
      embeddings.push_back(*std::move(embedding));
    }
  }
  Section& section = contents_->sections[coverage];
  contents_->places[key] = {.section = &section, .row = std::ssize(section.keys)};
  section.keys.push_back(key);
  section.names.push_back(std::move(name));
  for (Embedding& embedding : embeddings) {
    Shelf& shelf = section.shelves[embedding.model];
    shelf.Add(std::move(embedding));
  }
}

void Gallery::Remove(std::int64_t key) {
  const auto found = contents_->places.find(key);
  if (found == contents_->places.end()) return;
  const auto [section, row] = found->second;
  contents_->places.at(section->keys.back()).row = row;
  contents_->places.erase(found);
  std::swap(section->keys[row], section->keys.back());
  std::swap(section->names[row], section->names.back());
  section->keys.pop_back();
  section->names.pop_back();
  for (auto& [model, shelf] : section->shelves) shelf.Remove(row);
}

absl::StatusOr<Identification> Gallery::Identify(const Input& probe, int count,
                                                 const TrialOptions& options) const {
  RETURN_IF_ERROR(options.Validate());
  const Engine& engine = contents_->engine;
  const absl::StatusOr<Side> side = InContext("probe", engine.Open(probe, options.model));
  if (!side.ok()) return Unjudged(side.status());
  const absl::StatusOr<const Model*> own = engine.ChooseModel(*side, options);
  if (!own.ok()) return Unjudged(own.status());
  std::map<const Model*, Embedding> probed;
  ASSIGN_OR_RETURN(probed[*own], Embed(*side, **own, options));

  Identification result;
  std::vector<Search> searches;
  for (const auto& [coverage, section] : contents_->sections) {
    const absl::StatusOr<const Model*> model = engine.ChooseModel(
        [&](const Model& each) { return side->Covers(each) && section.shelves.contains(&each); },
        options);
    (model.ok() ? result.compared : result.skipped) += static_cast<int>(section.keys.size());
    if (model.ok() && !section.keys.empty()) searches.emplace_back(&section, *model);
  }
  if (result.compared == 0 && result.skipped > 0) {
    result.reason = Error(kNoSharedModel, "no speaker has vectors of the probe's models");
  }

  TrialOptions each_trial = options;
  each_trial.rate_share /= std::max(result.compared, 1);
  for (const auto [section, model] : searches) {
    if (!probed.contains(model)) {
      ASSIGN_OR_RETURN(probed[model], Embed(*side, *model, options));
    }
    const Shelf& shelf = section->shelves.at(model);
    for (const Index row : HighestRawScores(shelf, probed[model].projection, count + kRunnersUp)) {
      Verdict verdict = Decide(shelf.Get(row), probed[model], each_trial);
      if (verdict.decision == Decision::kInconclusive) continue;
      result.candidates.emplace_back(section->names[row], std::move(verdict));
    }
  }
  std::ranges::sort(result.candidates, [](const Candidate& a, const Candidate& b) {
    return std::tie(b.verdict.score, a.name) < std::tie(a.verdict.score, b.name);
  });
  if (std::ssize(result.candidates) > count) result.candidates.resize(count);
  return result;
}

}  // namespace earmark
