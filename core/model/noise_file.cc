#include "core/model/noise_file.h"

#include <cmath>
#include <utility>

#include "core/base/checks.h"
#include "core/base/files.h"
#include "core/model/envelope.h"
#include "core/model/tensors.h"

namespace earmark {
namespace {

constexpr FileKind kNoiseFile{.name = "earmark-noise", .version = 1, .failure = kInvalidNoiseModel};

// Every entry is weighed for every noisy recording, and is factorised when it is read.
constexpr int kMostEntries = 128;

absl::StatusOr<NoiseEntry> ReadEntry(const stored::NoiseEntry& entry) {
  const Index joined = entry.pairs().mean().cols();
  if (joined % 2 != 0 || joined > 2 * kLargestDimension || !std::isfinite(entry.snr_db())) {
    return Error(kInvalidNoiseModel, "an entry has an impossible dimension or SNR");
  }
  const absl::StatusOr<Gaussian> joint = ReadGaussian("an entry", entry.pairs(), joined);
  if (!joint.ok()) return MakeError(kInvalidNoiseModel, MessageOf(joint.status()));
  return NoiseEntry::Create(
      {.extractor_fingerprint = entry.extractor_fingerprint(), .pmc_applied = entry.pmc_applied()},
      entry.has_snr_db() ? std::optional(entry.snr_db()) : std::nullopt, *joint);
}

}  // namespace

stored::NoiseModel ToStored(const NoiseModel& model) {
  stored::NoiseModel result;
  result.set_name(model.name);
  for (const NoiseEntry& entry : model.entries) {
    stored::NoiseEntry& added = *result.add_entries();
    added.set_extractor_fingerprint(entry.kind().extractor_fingerprint);
    added.set_pmc_applied(entry.kind().pmc_applied);
    if (const auto snr_db = entry.snr_db()) added.set_snr_db(*snr_db);
    *added.mutable_pairs() = ToStored(entry.Joint(), Precision::kHalf);
  }
  return result;
}

absl::StatusOr<NoiseModel> ReadNoiseModel(const stored::NoiseModel& model) {
  RETURN_IF_ERROR(CheckName(kInvalidNoiseModel, "a noise model's name", model.name()));
  if (model.entries().empty() || model.entries_size() > kMostEntries) {
    return Error(kInvalidNoiseModel, "a noise model has 1 to {} entries, and this one has {}",
                 kMostEntries, model.entries_size());
  }
  NoiseModel result{.name = model.name()};
  for (const stored::NoiseEntry& entry : model.entries()) {
    ASSIGN_OR_RETURN(NoiseEntry read, ReadEntry(entry));
    result.entries.push_back(std::move(read));
  }
  return result;
}

std::string SerializeNoiseModel(const NoiseModel& model) {
  return Seal(kNoiseFile, ToStored(model).SerializeAsString());
}

absl::StatusOr<NoiseModel> ParseNoiseModel(std::string_view file) {
  ASSIGN_OR_RETURN(const std::string_view payload, Unseal(kNoiseFile, file));
  stored::NoiseModel model;
  if (!model.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return Error(kInvalidNoiseModel, "the file's contents are not a noise model");
  }
  return ReadNoiseModel(model);
}

absl::StatusOr<std::shared_ptr<const NoiseModel>> LoadNoiseModel(
    const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFile(path));
  ASSIGN_OR_RETURN(NoiseModel model, InContext(path.string(), ParseNoiseModel(file)));
  return std::make_shared<const NoiseModel>(std::move(model));
}

}  // namespace earmark
