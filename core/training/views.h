// The training set: every cut at every speed, clean, through other channels, and in noise. A view
// is made anew from its seed whenever it is needed, so that no altered audio is ever held.
#pragma once

#include <cstdint>
#include <vector>

#include "core/training/recipe.h"

namespace earmark {

class Views {
 public:
  enum class Kind : std::uint8_t { kClean, kChannel, kNoisy };

  struct View {
    const Cut* cut;
    float speed;
    Kind kind;
    // Numbered from 0, with each speed as another speaker.
    int speaker;
  };

  // `corpus` and `sounds` must outlive the result.
  Views(const Corpus& corpus, const Sounds& sounds, const format::v1::Augmentation& augmentation,
        Random random);

  [[nodiscard]] std::size_t size() const { return views_.size(); }
  [[nodiscard]] const View& operator[](std::size_t index) const { return views_[index]; }

  // For each speaker, the numbers of their views.
  [[nodiscard]] std::vector<std::vector<std::size_t>> BySpeaker() const;

  // Thread-safe, and the same on every call.
  [[nodiscard]] Audio Play(std::size_t index) const;

 private:
  const Sounds* sounds_;
  Random random_;
  std::vector<View> views_;
};

}  // namespace earmark
