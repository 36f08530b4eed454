// Where a request's time goes. Each thread keeps its own account.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace earmark {

enum class Stage : std::uint8_t { kQueue, kStore, kDecode, kFindSpeech, kExtract, kCompensate };

inline constexpr auto kStageNames = std::to_array<std::string_view>(
    {"queue", "store", "decode", "find_speech", "extract", "compensate"});

// Indexed by Stage.
using StageTimes = std::array<std::chrono::steady_clock::duration, kStageNames.size()>;

// Counts its lifetime toward a stage, less that of the timers within it.
class StageTimer {
 public:
  explicit StageTimer(Stage stage);
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  ~StageTimer();

 private:
  std::optional<Stage> outer_;
};

// What this thread has spent since it last asked.
[[nodiscard]] StageTimes TakeStageTimes();

}  // namespace earmark
