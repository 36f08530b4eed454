#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "earmark/v1/voiceprint.pb.h"
#include "server/store/tenant.h"

namespace earmark::server {

inline constexpr Reason kSpeakerNotFound{absl::StatusCode::kNotFound, "SPEAKER_NOT_FOUND"};

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

[[nodiscard]] inline Time Now() {
  return std::chrono::time_point_cast<Time::duration>(std::chrono::system_clock::now());
}

struct StoredSpeaker {
  std::string id;
  v1::Voiceprint voiceprint;
  Time created;
  Time updated;
  // When all failed attempts will have been forgiven. Only ChangeAttempts writes it.
  Time forgiven;
  // 0 for a speaker who is not stored yet.
  std::int64_t serial = 0;
};

// What is kept of an enrolment, so that it can be answered again.
struct Receipt {
  std::string request_digest;
  std::string response;
};

struct SpeakerPage {
  std::vector<StoredSpeaker> speakers;
  // Where the next page begins.
  std::int64_t end = 0;
  bool is_last = true;
};

// A tenant's speakers, within one transaction.
class SpeakerEditor {
 public:
  SpeakerEditor(std::string_view tenant, Connection& connection,
                const Tenant::NextRevision& next_revision)
      : tenant_(tenant), connection_(connection), next_revision_(next_revision) {}

  // The stored speaker, or else a new one of that id.
  absl::StatusOr<StoredSpeaker> Load(std::string_view id);
  // Gives a new speaker a serial.
  absl::Status Save(StoredSpeaker& speaker);
  // Whether there was one of that id.
  absl::StatusOr<bool> Delete(std::string_view id);

  // A receipt lasts at least a week, or as long as its speaker.
  absl::StatusOr<std::optional<Receipt>> FindReceipt(const StoredSpeaker& speaker,
                                                     std::string_view request_id);
  absl::Status SaveReceipt(const StoredSpeaker& speaker, std::string_view request_id,
                           const Receipt& receipt);

 private:
  absl::Status Run(std::string_view sql, Parameters parameters) {
    return connection_.Query(sql, parameters).status();
  }

  std::string_view tenant_;
  Connection& connection_;
  const Tenant::NextRevision& next_revision_;
};

// A tenant's speakers.
class SpeakerTable {
 public:
  // For so many revisions, a deletion's serial is remembered.
  static constexpr std::int64_t kDeletionMemory = 100'000;

  explicit SpeakerTable(const Tenant& tenant) : tenant_(tenant) {}

  [[nodiscard]] absl::StatusOr<StoredSpeaker> Get(std::string_view id) const;

  // As Tenant::Change.
  absl::Status Edit(const std::function<absl::Status(SpeakerEditor&)>& edit) const;

  // Deletes the speaker, and scrubs the store's files.
  absl::Status Erase(std::string_view id) const;

  // Replaces the speaker's time of forgiveness, with no other such change in between. It waits for
  // no disk.
  absl::Status ChangeAttempts(const StoredSpeaker& speaker,
                              const std::function<absl::StatusOr<Time>(Time)>& change) const;

  // A page has at most `count` speakers, and ends once it has a few megabytes.
  [[nodiscard]] absl::StatusOr<SpeakerPage> CreatedAfter(std::int64_t serial, int count) const;
  [[nodiscard]] absl::StatusOr<SpeakerPage> ChangedAfter(std::int64_t revision, int count) const;
  // Their serials.
  [[nodiscard]] absl::StatusOr<std::vector<std::int64_t>> DeletedAfter(std::int64_t revision) const;

 private:
  [[nodiscard]] absl::StatusOr<SpeakerPage> Page(std::string_view column, std::int64_t after,
                                                 int count) const;

  Tenant tenant_;
};

}  // namespace earmark::server
