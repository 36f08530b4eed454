// Models in their stored form. A model is validated whole when it is read.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/model.h"

namespace earmark {

inline constexpr std::string_view kModelExtension = ".model";

[[nodiscard]] std::string SerializeModel(const Model& model);
absl::StatusOr<Model> ParseModel(std::string_view file);

[[nodiscard]] std::filesystem::path FileOfModel(const std::string& name,
                                                const std::filesystem::path& directory);
// Writes nothing that could not be loaded.
absl::Status SaveModel(const Model& model, const std::filesystem::path& directory);

// Every *.model file in `directory`, or the one file that it names; widest first, and at one
// rate those with PMC first.
absl::StatusOr<std::vector<Model>> LoadModels(const std::filesystem::path& directory);

}  // namespace earmark
