#pragma once

#include <functional>
#include <optional>
#include <shared_mutex>

#include "core/engine/gallery.h"
#include "server/store/speaker_table.h"

namespace earmark::server {

inline constexpr Reason kSpeakersLoading{absl::StatusCode::kUnavailable, "SPEAKERS_LOADING"};

// All of a tenant's speakers, in memory for Identify. It is only a copy: each search first reads
// what has changed in the store since the last, so a change on any server counts at once.
// Thread-safe. The engine and the tenant must outlive it.
class StoredGallery {
 public:
  using MayGoOn = std::function<absl::Status()>;

  StoredGallery(const Engine& engine, const Tenant& tenant) : engine_(engine), tenant_(tenant) {}

  // `options` must compensate in the default way. If `may_go_on` stops the reading, the next search
  // takes it up from there.
  absl::StatusOr<Identification> Identify(const Input& probe, int count,
                                          const TrialOptions& options, const MayGoOn& may_go_on);

 private:
  struct Copy {
    Gallery gallery;
    std::vector<std::shared_ptr<const NoiseModel>> added_noise_models;
    // The revisions up to which enrolments and deletions have been read.
    std::int64_t enrolments_read = 0;
    std::int64_t deletions_read = 0;
    bool is_whole = false;
  };

  absl::Status CatchUp(const TrialOptions& options, const MayGoOn& may_go_on);

  const Engine& engine_;
  const Tenant tenant_;
  std::shared_timed_mutex mutex_;
  std::optional<Copy> copy_;
};

}  // namespace earmark::server
