#include "server/store/speaker_table.h"

#include <utility>

#include "core/base/digest.h"

namespace earmark::server {
namespace {

constexpr std::chrono::weeks kReceiptLife{1};
// With the largest speaker on top, still within the 4 MiB that gRPC's clients take by default.
constexpr std::int64_t kPageBytes = 2 << 20;

constexpr std::string_view kSelect =
    "SELECT id, voiceprint, created_ms, updated_ms, forgiven_ms, serial FROM speakers";
const std::string kSelectOne = std::format("{} WHERE digest = $1", kSelect);

// Speakers are indexed by this, because copies of an index's entries outlive their deletion. No
// tenant's name has a slash.
std::string KeyOf(std::string_view tenant, std::string_view id) {
  return Digest(std::format("{}/{}", tenant, id));
}

std::int64_t ToCell(Time time) { return time.time_since_epoch().count(); }
Time TimeIn(const Cell& cell) { return Time(Time::duration(cell.integer)); }

absl::StatusOr<StoredSpeaker> SpeakerIn(const Row& row) {
  StoredSpeaker speaker{.id = row[0].bytes,
                        .created = TimeIn(row[2]),
                        .updated = TimeIn(row[3]),
                        .forgiven = TimeIn(row[4]),
                        .serial = row[5].integer};
  if (speaker.voiceprint.ParseFromString(row[1].bytes)) return speaker;
  return Error(kStoreDamaged, "the stored voiceprint of {:?} is damaged", speaker.id);
}

absl::Status NotFound(std::string_view id) {
  return Error(kSpeakerNotFound, "no speaker {:?} is enrolled", id);
}

}  // namespace

absl::StatusOr<StoredSpeaker> SpeakerEditor::Load(std::string_view id) {
  ASSIGN_OR_RETURN(const Rows rows, connection_.Query(kSelectOne, {Blob{KeyOf(tenant_, id)}}));
  if (!rows.empty()) return SpeakerIn(rows[0]);
  const Time now = Now();
  return StoredSpeaker{.id = std::string(id), .created = now, .updated = now};
}

absl::Status SpeakerEditor::Save(StoredSpeaker& speaker) {
  const std::int64_t revision = next_revision_();
  if (speaker.serial == 0) speaker.serial = revision;
  return Run(
      "INSERT INTO speakers (digest, tenant, serial, revision, created_ms, updated_ms, id, "
      "voiceprint) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (digest) DO UPDATE SET "
      "revision = $4, created_ms = $5, updated_ms = $6, voiceprint = $8",
      {Blob{KeyOf(tenant_, speaker.id)}, tenant_, speaker.serial, revision, ToCell(speaker.created),
       ToCell(speaker.updated), speaker.id, Blob{speaker.voiceprint.SerializeAsString()}});
}

absl::StatusOr<bool> SpeakerEditor::Delete(std::string_view id) {
  ASSIGN_OR_RETURN(const Rows rows,
                   connection_.Query("DELETE FROM speakers WHERE digest = $1 RETURNING serial",
                                     {Blob{KeyOf(tenant_, id)}}));
  if (rows.empty()) return false;
  const std::int64_t serial = rows[0][0].integer;
  const std::int64_t revision = next_revision_();
  RETURN_IF_ERROR(Run("DELETE FROM receipts WHERE tenant = $1 AND serial = $2", {tenant_, serial}));
  RETURN_IF_ERROR(Run("DELETE FROM deletions WHERE tenant = $1 AND revision <= $2",
                      {tenant_, revision - SpeakerTable::kDeletionMemory}));
  RETURN_IF_ERROR(Run("INSERT INTO deletions (tenant, revision, serial) VALUES ($1, $2, $3)",
                      {tenant_, revision, serial}));
  return true;
}

absl::StatusOr<std::optional<Receipt>> SpeakerEditor::FindReceipt(const StoredSpeaker& speaker,
                                                                  std::string_view request_id) {
  ASSIGN_OR_RETURN(const Rows rows,
                   connection_.Query("SELECT request_digest, response FROM receipts "
                                     "WHERE tenant = $1 AND serial = $2 AND id_digest = $3",
                                     {tenant_, speaker.serial, Blob{Digest(request_id)}}));
  if (rows.empty()) return std::nullopt;
  return Receipt{.request_digest = rows[0][0].bytes, .response = rows[0][1].bytes};
}

absl::Status SpeakerEditor::SaveReceipt(const StoredSpeaker& speaker, std::string_view request_id,
                                        const Receipt& receipt) {
  RETURN_IF_ERROR(Run("DELETE FROM receipts WHERE tenant = $1 AND serial = $2 AND created_ms < $3",
                      {tenant_, speaker.serial, ToCell(Now() - kReceiptLife)}));
  return Run(
      "INSERT INTO receipts (tenant, serial, id_digest, request_digest, created_ms, response) "
      "VALUES ($1, $2, $3, $4, $5, $6)",
      {tenant_, speaker.serial, Blob{Digest(request_id)}, Blob{receipt.request_digest},
       ToCell(Now()), Blob{receipt.response}});
}

absl::StatusOr<StoredSpeaker> SpeakerTable::Get(std::string_view id) const {
  ASSIGN_OR_RETURN(const Rows rows,
                   tenant_.database.Read(kSelectOne, {Blob{KeyOf(tenant_.name, id)}}));
  if (rows.empty()) return NotFound(id);
  return SpeakerIn(rows[0]);
}

absl::Status SpeakerTable::Edit(const std::function<absl::Status(SpeakerEditor&)>& edit) const {
  return tenant_.Change([&](Connection& connection, const Tenant::NextRevision& next_revision) {
    SpeakerEditor editor(tenant_.name, connection, next_revision);
    return edit(editor);
  });
}

absl::Status SpeakerTable::Erase(std::string_view id) const {
  bool existed = false;
  RETURN_IF_ERROR(Edit([&](SpeakerEditor& editor) -> absl::Status {
    ASSIGN_OR_RETURN(existed, editor.Delete(id));
    return absl::OkStatus();
  }));
  // Also for one who is gone, so that a repeat finishes what a failure here left.
  RETURN_IF_ERROR(InContext("the speaker is deleted but not yet erased, so delete them again",
                            tenant_.database.Scrub()));
  return existed ? absl::OkStatus() : NotFound(id);
}

absl::Status SpeakerTable::ChangeAttempts(
    const StoredSpeaker& speaker, const std::function<absl::StatusOr<Time>(Time)>& change) const {
  const std::string key = KeyOf(tenant_.name, speaker.id);
  return tenant_.database.Write({.lock = key, .flush = false}, [&](Connection& connection) {
    ASSIGN_OR_RETURN(
        const Rows rows,
        connection.Query("SELECT forgiven_ms FROM speakers WHERE digest = $1 AND serial = $2",
                         {Blob{key}, speaker.serial}));
    if (rows.empty()) return NotFound(speaker.id);
    ASSIGN_OR_RETURN(const Time forgiven, change(TimeIn(rows[0][0])));
    if (forgiven == TimeIn(rows[0][0])) return absl::OkStatus();
    return connection
        .Query("UPDATE speakers SET forgiven_ms = $2 WHERE digest = $1",
               {Blob{key}, ToCell(forgiven)})
        .status();
  });
}

absl::StatusOr<SpeakerPage> SpeakerTable::CreatedAfter(std::int64_t serial, int count) const {
  return Page("serial", serial, count);
}

absl::StatusOr<SpeakerPage> SpeakerTable::ChangedAfter(std::int64_t revision, int count) const {
  return Page("revision", revision, count);
}

absl::StatusOr<std::vector<std::int64_t>> SpeakerTable::DeletedAfter(std::int64_t revision) const {
  ASSIGN_OR_RETURN(
      const Rows rows,
      tenant_.database.Read("SELECT serial FROM deletions WHERE tenant = $1 AND revision > $2",
                            {tenant_.name, revision}));
  std::vector<std::int64_t> serials;
  serials.reserve(rows.size());
  for (const Row& row : rows) serials.push_back(row[0].integer);
  return serials;
}

absl::StatusOr<SpeakerPage> SpeakerTable::Page(std::string_view column, std::int64_t after,
                                               int count) const {
  ASSIGN_OR_RETURN(
      const Rows sizes,
      tenant_.database.Read(std::format("SELECT {0}, length(voiceprint) FROM speakers "
                                        "WHERE tenant = $1 AND {0} > $2 ORDER BY {0} LIMIT $3",
                                        column),
                            {tenant_.name, after, count + 1}));
  SpeakerPage page{.end = after};
  for (std::int64_t bytes = 0; const Row& size : sizes) {
    page.is_last = count-- > 0 && bytes < kPageBytes;
    if (!page.is_last) break;
    page.end = size[0].integer;
    bytes += size[1].integer;
  }
  ASSIGN_OR_RETURN(
      const Rows rows,
      tenant_.database.Read(std::format("{0} WHERE tenant = $1 AND {1} > $2 AND {1} <= $3 "
                                        "ORDER BY {1}",
                                        kSelect, column),
                            {tenant_.name, after, page.end}));
  for (const Row& row : rows) {
    ASSIGN_OR_RETURN(page.speakers.emplace_back(), SpeakerIn(row));
  }
  return page;
}

}  // namespace earmark::server
