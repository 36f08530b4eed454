#include "core/training/views.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "core/training/augment.h"

namespace earmark {

Views::Views(const Corpus& corpus, const Sounds& sounds,
             const format::v1::Augmentation& augmentation, Random random)
    : sounds_(&sounds), random_(random) {
  std::vector kinds(augmentation.channel_copies(), Kind::kChannel);
  kinds.append_range(std::array{Kind::kClean, Kind::kNoisy});
  for (const Cut& cut : corpus.cuts) {
    int speaker = cut.speaker * augmentation.speeds_size();
    for (const float speed : augmentation.speeds()) {
      for (const Kind kind : kinds) views_.emplace_back(&cut, speed, kind, speaker);
      ++speaker;
    }
  }
  // Any leading part of the views is then a fair sample.
  std::ranges::shuffle(views_, random.engine());
}

std::vector<std::vector<std::size_t>> Views::BySpeaker() const {
  std::map<int, std::vector<std::size_t>> by_speaker;
  for (std::size_t i = 0; i < views_.size(); ++i) by_speaker[views_[i].speaker].push_back(i);
  return {std::from_range, by_speaker | std::views::values | std::views::as_rvalue};
}

Audio Views::Play(std::size_t index) const {
  const View& view = views_[index];
  Random random = random_.Fork(index);
  Audio audio = view.cut->Play();
  // A copy that says less teaches the back end that the words do not matter.
  if (view.kind == Kind::kChannel)
    audio = RandomExcerpt(audio, audio.seconds() * random.Uniform(0.5, 1), random);
  audio = ChangeSpeed(std::move(audio), view.speed);
  if (view.kind == Kind::kChannel) return sounds_->ThroughChannel(audio, random);
  if (view.kind == Kind::kClean) return audio;
  const double snr_db = random.Uniform(-3, 20);
  return random.Pick(sounds_->noises).AddTo(audio, snr_db, random);
}

}  // namespace earmark
