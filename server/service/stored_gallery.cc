#include "server/service/stored_gallery.h"

#include <chrono>
#include <mutex>

namespace earmark::server {
namespace {

// A first reading of very many speakers takes minutes, and must not have every worker wait for it.
constexpr std::chrono::seconds kPatience{2};

absl::Status Loading() {
  return Error(kSpeakersLoading, "the speakers are being read into memory; try again shortly");
}

}  // namespace

absl::StatusOr<Identification> StoredGallery::Identify(const Input& probe, int count,
                                                       const TrialOptions& options,
                                                       const MayGoOn& may_go_on) {
  // After one catching up, what others enrol meanwhile need not be waited for.
  for (bool caught_up = false;; caught_up = true) {
    {
      const std::shared_lock reading(mutex_, kPatience);
      if (!reading) return Loading();
      ASSIGN_OR_RETURN(const std::int64_t revision, tenant_.Revision());
      if (copy_ && copy_->is_whole && copy_->added_noise_models == options.added_noise_models &&
          (caught_up || copy_->deletions_read == revision)) {
        return copy_->gallery.Identify(probe, count, options);
      }
    }
    const std::unique_lock writing(mutex_, kPatience);
    if (!writing) return Loading();
    RETURN_IF_ERROR(CatchUp(options, may_go_on));
  }
}

absl::Status StoredGallery::CatchUp(const TrialOptions& options, const MayGoOn& may_go_on) {
  constexpr int kPageSize = 1'000;
  ASSIGN_OR_RETURN(const std::int64_t revision, tenant_.Revision());
  // A revision goes back when the store is restored from a backup.
  if (!copy_ || copy_->added_noise_models != options.added_noise_models ||
      revision < copy_->deletions_read ||
      revision - copy_->deletions_read > SpeakerTable::kDeletionMemory / 2) {
    copy_ = Copy{.gallery = Gallery(engine_, {.added_noise_models = options.added_noise_models}),
                 .added_noise_models = options.added_noise_models,
                 .deletions_read = revision};
  }
  const SpeakerTable table(tenant_);
  copy_->is_whole = false;
  // A speaker who is changed meanwhile moves to the end, so only an empty page is the last.
  while (true) {
    RETURN_IF_ERROR(may_go_on());
    ASSIGN_OR_RETURN(SpeakerPage page, table.ChangedAfter(copy_->enrolments_read, kPageSize));
    if (page.end == copy_->enrolments_read) break;
    for (StoredSpeaker& speaker : page.speakers) {
      copy_->gallery.Put(speaker.serial, std::move(speaker.id), speaker.voiceprint);
    }
    copy_->enrolments_read = page.end;
  }
  ASSIGN_OR_RETURN(const std::vector<std::int64_t> deleted,
                   table.DeletedAfter(copy_->deletions_read));
  for (const std::int64_t serial : deleted) copy_->gallery.Remove(serial);
  copy_->deletions_read = revision;
  copy_->is_whole = true;
  return absl::OkStatus();
}

}  // namespace earmark::server
