// Noise models in their stored form: within a model, or as a file of their own.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/noise/database.h"

namespace earmark {

namespace format::v1 {
class NoiseModel;
}

[[nodiscard]] format::v1::NoiseModel ToStored(const NoiseModel& model);
absl::StatusOr<NoiseModel> ReadNoiseModel(const format::v1::NoiseModel& model);

[[nodiscard]] std::string SerializeNoiseModel(const NoiseModel& model);
absl::StatusOr<NoiseModel> ParseNoiseModel(std::string_view file);
absl::StatusOr<std::shared_ptr<const NoiseModel>> LoadNoiseModel(const std::filesystem::path& path);

}  // namespace earmark
