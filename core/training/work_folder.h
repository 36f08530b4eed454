#pragma once

#include <filesystem>
#include <span>

#include "core/base/journal.h"
#include "core/training/recipe.h"

namespace earmark {

// Where training keeps its work, for its owner alone and for one run at a time. It is emptied
// unless the same recipe and recordings filled it. Like a journal, it throws std::system_error.
class WorkFolder {
 public:
  WorkFolder(const std::filesystem::path& output, const Recipe& recipe,
             std::span<const Utterance> utterances);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  const std::filesystem::path path_;
  Journal marks_;  // The last says whose work is here. Its lock keeps other runs out.
};

}  // namespace earmark
