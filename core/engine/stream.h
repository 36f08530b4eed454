// A trial whose probe is still arriving.
//
// Each look at the audio is another chance for an impostor, so the looks and the final trial divide
// the false-accept rate among them: a look spends a third of what is left of one half, and the
// final trial all that no look has spent. By the union bound the stream then keeps to the rate if
// each single trial does, whatever the model.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/engine/decoded.h"
#include "core/engine/engine.h"

namespace earmark {

struct Look {
  double audio_seconds = 0;
  Verdict verdict;
  // Whether the verdict is the stream's. Otherwise only its score and quality mean anything.
  bool decides = false;
  // Whether it rests on less than the whole of the audio.
  bool early = false;
};

struct StreamOptions {
  // As in EncodedAudio.
  std::optional<RawFormat> raw;
  std::optional<int> channel;
  TrialOptions trial;
  bool decide_early = true;
};

// Looks at the first 2, 4, 8 ... seconds, so the work is linear in the length, and the looks do not
// depend on how the bytes were cut. Not thread-safe. The engine must outlive it.
class TrialStream {
 public:
  // Fails at once on what Engine::Verify would refuse whatever the audio.
  static absl::StatusOr<TrialStream> Create(const Engine& engine, v1::Voiceprint enrolment,
                                            StreamOptions options);

  void Append(std::string_view bytes) { bytes_ += bytes; }
  // No more audio will come, so some look will now decide.
  void Close() { closed_ = true; }

  // Whether NextLook has anything to try. It costs nothing.
  [[nodiscard]] bool MayLook() const { return closed_ || bytes_.size() >= next_try_bytes_; }

  // The next look, if the audio for it is there. Call it until there is none, or one decides.
  absl::StatusOr<std::optional<Look>> NextLook();

 private:
  TrialStream(const Engine& engine, v1::Voiceprint enrolment, StreamOptions options)
      : engine_(&engine), enrolment_(std::move(enrolment)), options_(std::move(options)) {}

  [[nodiscard]] absl::StatusOr<Decoded> Read(std::optional<Segment> segment) const;
  absl::StatusOr<std::optional<Decoded>> AudioForLook();
  [[nodiscard]] absl::StatusOr<Look> Judge(const Audio& audio, double rate_share) const;

  const Engine* engine_;
  v1::Voiceprint enrolment_;
  StreamOptions options_;
  std::string bytes_;
  bool closed_ = false;
  double look_seconds_ = 2;
  // Only decoding tells how much audio some bytes hold. These keep the failed tries few.
  std::size_t too_few_bytes_ = 0;
  std::size_t next_try_bytes_ = 1;
  double spent_share_ = 0;
};

}  // namespace earmark
