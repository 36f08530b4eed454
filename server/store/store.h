#pragma once

#include <functional>
#include <string_view>

#include "core/base/status.h"
#include "earmark/v1/voiceprint.pb.h"

namespace earmark::server {

inline constexpr Reason kSpeakerNotFound{absl::StatusCode::kNotFound, "SPEAKER_NOT_FOUND"};
inline constexpr Reason kStoreUnavailable{absl::StatusCode::kUnavailable, "STORE_UNAVAILABLE"};
inline constexpr Reason kStoreDamaged{absl::StatusCode::kDataLoss, "STORE_DAMAGED"};

// Keeps each speaker's voiceprint. Implementations are thread-safe.
class Store {
 public:
  using Change = std::function<absl::Status(v1::Voiceprint&)>;

  virtual ~Store() = default;

  virtual absl::StatusOr<v1::Voiceprint> Get(std::string_view speaker_id) = 0;

  // Applies `change` to the speaker's voiceprint, which for a new speaker is empty, with no other
  // writer in between. On success the result outlives a loss of power; on failure, that of
  // `change` included, the store is as it was.
  virtual absl::Status Update(std::string_view speaker_id, const Change& change) = 0;
};

}  // namespace earmark::server
