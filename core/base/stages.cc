#include "core/base/stages.h"

#include <utility>

namespace earmark {
namespace {

struct Account {
  StageTimes spent{};
  std::optional<Stage> current;
  std::chrono::steady_clock::time_point since;

  // Returns the stage that it leaves.
  std::optional<Stage> SwitchTo(std::optional<Stage> next) {
    const auto now = std::chrono::steady_clock::now();
    if (current) spent[std::to_underlying(*current)] += now - since;
    since = now;
    return std::exchange(current, next);
  }
};

constinit thread_local Account account;

}  // namespace

StageTimer::StageTimer(Stage stage) : outer_(account.SwitchTo(stage)) {}

StageTimer::~StageTimer() { account.SwitchTo(outer_); }

StageTimes TakeStageTimes() { return std::exchange(account.spent, {}); }

}  // namespace earmark
