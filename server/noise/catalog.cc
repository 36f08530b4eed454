#include "server/noise/catalog.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "core/base/checks.h"
#include "core/engine/reasons.h"
#include "core/model/model.h"
#include "core/model/noise_file.h"
#include "server/base/log.h"
#include "server/noise/vetting.h"

namespace earmark::server {
namespace {

// Adds what `noise` holds for `model` to its description.
void DescribeUnder(const Model& model, const NoiseModel& noise, v1::NoiseModel& description) {
  std::set<float> snrs_db(std::from_range, description.snrs_db());
  bool serves = false;
  for (const NoiseEntry& entry : noise.entries) {
    if (!Serves(entry, model)) continue;
    serves = true;
    if (const std::optional<float> snr_db = entry.snr_db()) snrs_db.insert(*snr_db);
  }
  description.set_name(noise.name);
  if (serves) description.add_models(model.name);
  description.mutable_snrs_db()->Assign(snrs_db.begin(), snrs_db.end());
}

v1::NoiseModel DescribeAdded(const NoiseModel& noise, const Engine& engine) {
  v1::NoiseModel description;
  for (const Model& model : engine.models()) DescribeUnder(model, noise, description);
  return description;
}

// Each model has noise models of its own, and those of one name count as one.
std::vector<v1::NoiseModel> DescribeShipped(const Engine& engine) {
  std::vector<v1::NoiseModel> descriptions;
  for (const Model& model : engine.models()) {
    for (const NoiseModel& noise : model.noise_models) {
      const auto known = std::ranges::find(descriptions, noise.name, &v1::NoiseModel::name);
      v1::NoiseModel& description =
          known == descriptions.end() ? descriptions.emplace_back() : *known;
      description.set_shipped(true);
      DescribeUnder(model, noise, description);
    }
  }
  return descriptions;
}

absl::Status CheckRoom(std::span<const StoredNoise> present, std::int64_t bytes,
                       const NoiseLimits& limits) {
  for (const StoredNoise& stored : present) bytes += stored.size_bytes;
  if (std::ssize(present) < limits.max_models && bytes <= limits.max_bytes()) {
    return absl::OkStatus();
  }
  return Error(kTooManyNoiseModels,
               "that makes {} added noise models of {:.1f} MiB, but the limits are {} and {} MiB",
               present.size() + 1, static_cast<double>(bytes) / (1 << 20), limits.max_models,
               limits.max_mib);
}

}  // namespace

NoiseCatalog::NoiseCatalog(const Engine& engine, const Tenant& tenant, const NoiseLimits& limits)
    : engine_(engine), table_(tenant), limits_(limits), shipped_(DescribeShipped(engine)) {}

std::vector<std::shared_ptr<const NoiseModel>> NoiseCatalog::Added() {
  const Snapshot snapshot = Current().value_or(snapshot_.Get());
  std::vector<std::shared_ptr<const NoiseModel>> usable;
  for (const Loaded& loaded : *snapshot) {
    if (loaded.model.ok()) usable.push_back(*loaded.model);
  }
  return usable;
}

absl::StatusOr<std::vector<v1::NoiseModel>> NoiseCatalog::List() {
  ASSIGN_OR_RETURN(const Snapshot snapshot, Current());
  std::vector<v1::NoiseModel> all = shipped_;
  for (const auto& [stored, model] : *snapshot) {
    v1::NoiseModel& added =
        all.emplace_back(model.ok() ? DescribeAdded(**model, engine_) : v1::NoiseModel());
    added.set_name(stored.name);
    added.set_size_bytes(static_cast<int>(stored.size_bytes));
    added.set_problem(std::string(MessageOf(model.status())));
  }
  return all;
}

absl::StatusOr<v1::NoiseModel> NoiseCatalog::Create(std::string_view file, std::string_view name) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const NoiseModel> noise, Parse(file, name));
  for (const Model& model : engine_.models()) RETURN_IF_ERROR(Vet(noise, model, engine_));
  const std::string vetted = SerializeNoiseModel(*noise);
  RETURN_IF_ERROR(table_.Add(noise->name, vetted, [&](std::span<const StoredNoise> present) {
    return CheckRoom(present, std::ssize(vetted), limits_);
  }));
  Current().IgnoreError();  // Spares the next trial the wait.
  v1::NoiseModel description = DescribeAdded(*noise, engine_);
  description.set_size_bytes(static_cast<int>(vetted.size()));
  return description;
}

absl::Status NoiseCatalog::Delete(std::string_view name) {
  RETURN_IF_ERROR(CheckName(kInvalidOption, "name", name));
  ASSIGN_OR_RETURN(const bool deleted, table_.Delete(name));
  if (deleted) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNotShipped(name));
  return Error(kUnknownNoiseModel, "there is no noise model named {:?}", name);
}

absl::StatusOr<NoiseCatalog::Snapshot> NoiseCatalog::Current() {
  ASSIGN_OR_RETURN(const std::vector<StoredNoise> listing, table_.List());
  Snapshot snapshot = snapshot_.Get();
  if (std::ranges::equal(*snapshot, listing, {}, &Loaded::stored)) return snapshot;
  return Reload();
}

absl::StatusOr<NoiseCatalog::Snapshot> NoiseCatalog::Reload() {
  // The listing is read under the lock, so that an older one never replaces a newer.
  const std::scoped_lock lock(reloading_);
  ASSIGN_OR_RETURN(const std::vector<StoredNoise> listing, table_.List());
  const Snapshot before = snapshot_.Get();
  const auto after = std::make_shared<std::vector<Loaded>>();
  for (const StoredNoise& stored : listing) {
    if (const auto known = std::ranges::find(*before, stored, &Loaded::stored);
        known != before->end()) {
      after->push_back(*known);
      continue;
    }
    ASSIGN_OR_RETURN(const std::optional<std::string> file, table_.File(stored.serial));
    if (!file) continue;
    if (const Loaded& loaded = after->emplace_back(stored, Parse(*file, stored.name));
        !loaded.model.ok()) {
      Log(LogLevel::kWarning, "a stored noise model is unusable",
          {{"noise_model", stored.name}, {"error", MessageOf(loaded.model.status())}});
    }
  }
  snapshot_.Set(after);
  return Snapshot(after);
}

absl::StatusOr<std::shared_ptr<const NoiseModel>> NoiseCatalog::Parse(std::string_view file,
                                                                      std::string_view name) const {
  ASSIGN_OR_RETURN(NoiseModel noise, ParseNoiseModel(file));
  if (!name.empty()) noise.name = name;
  RETURN_IF_ERROR(CheckName(kInvalidOption, "name", noise.name));
  RETURN_IF_ERROR(CheckNotShipped(noise.name));
  std::erase_if(noise.entries, [&](const NoiseEntry& entry) {
    return std::ranges::none_of(engine_.models(),
                                [&](const Model& model) { return Serves(entry, model); });
  });
  if (noise.entries.empty()) {
    return Error(kOtherExtractor,
                 "it was learned for an extractor that is not loaded; learn it again with this "
                 "server's models");
  }
  RETURN_IF_ERROR(engine_.CheckFits(noise));
  return std::make_shared<const NoiseModel>(std::move(noise));
}

absl::Status NoiseCatalog::CheckNotShipped(std::string_view name) const {
  if (!std::ranges::contains(shipped_, name, &v1::NoiseModel::name)) return absl::OkStatus();
  return Error(kShippedNoiseModel,
               "a noise model named {:?} ships with the models, and cannot be replaced or deleted",
               name);
}

}  // namespace earmark::server
