#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "earmark/v1/earmark.pb.h"
#include "server/auth/caller.h"
#include "server/service/attempts.h"
#include "server/service/edition.h"
#include "server/service/report.h"

namespace earmark::server {

// All that a call may use, and the checks that calls share. It reaches the store only through its
// caller's tenant. One thread uses it at a time.
struct Call {
  [[nodiscard]] const Engine& engine() const { return edition->engine(); }

  [[nodiscard]] absl::Status CheckId(std::string_view id,
                                     std::string_view field = "speaker_id") const;
  // Checks the id, and has the log say that the call was about this speaker.
  absl::Status NameSpeaker(std::string_view id);
  absl::StatusOr<StoredSpeaker> FindSpeaker(std::string_view id);

  [[nodiscard]] absl::Status CheckRecordingCount(int count) const;
  [[nodiscard]] absl::Status CheckSize(const v1::Voiceprint& voiceprint) const;

  // The result refers to `input`, which must outlive it.
  [[nodiscard]] absl::StatusOr<Input> Read(const v1::Input& input, std::string_view field) const;
  // With the tenant's noise models as they are now.
  [[nodiscard]] absl::StatusOr<TrialOptions> Read(const v1::TrialOptions& options) const;

  // The verdict as it is sent, and as the log will have it.
  v1::Verdict Publish(const Verdict& verdict);

  const Limits& limits;
  AttemptLimiter& attempts;
  std::shared_ptr<Edition> edition;
  TenantView& tenant;
  Role role;
  // Fails once no one waits for the answer.
  std::function<absl::Status()> may_go_on;
  Report report;
};

}  // namespace earmark::server
