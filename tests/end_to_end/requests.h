// Requests to make in tests, and what to expect of the answers.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "core/base/random.h"
#include "earmark/v1/earmark.pb.h"

namespace earmark {

// For a client::Result.
MATCHER_P2(FailsAs, code, reason, "") {
  if (arg) return false;
  *result_listener << arg.error().code << ' ' << arg.error().reason << ": " << arg.error().message;
  return arg.error().code == code && arg.error().reason == reason;
}

MATCHER(Succeeds, "") {
  if (!arg) *result_listener << arg.error().reason << ": " << arg.error().message;
  return arg.has_value();
}

MATCHER_P(Decides, decision, "") {
  *result_listener << (arg ? arg->ShortDebugString() : arg.error().message);
  return arg && arg->decision() == decision;
}

inline v1::Input AudioInput(std::string bytes) {
  v1::Input input;
  input.mutable_audio()->set_content(std::move(bytes));
  return input;
}

// Made-up people, for tests that need many or need them quickly.
struct Crowd {
  // Whatever the model, it is accepted against itself.
  [[nodiscard]] v1::Input Voice(std::uint64_t person, double sign = 1) const {
    v1::Input input;
    Random random(person);
    for (int i = 0; i < dimension; ++i) {
      input.mutable_vector()->add_values(static_cast<float>(sign * random.Normal()));
    }
    input.mutable_vector()->set_speech_seconds(20);
    input.mutable_vector()->set_snr_db(40);
    return input;
  }

  // As unlike that person as a voice can be.
  [[nodiscard]] v1::Input Opposite(std::uint64_t person) const { return Voice(person, -1); }

  int dimension = 0;
};

template <typename Request>
Request About(const std::string& speaker_id) {
  Request request;
  request.set_speaker_id(speaker_id);
  return request;
}

inline v1::EnrollRequest Enrolling(const std::string& speaker_id, v1::Input input,
                                   const std::string& request_id = "") {
  auto request = About<v1::EnrollRequest>(speaker_id);
  *request.add_inputs() = std::move(input);
  request.set_request_id(request_id);
  return request;
}

inline v1::VerifyRequest Verifying(const std::string& speaker_id, v1::Input probe) {
  auto request = About<v1::VerifyRequest>(speaker_id);
  *request.mutable_probe() = std::move(probe);
  return request;
}

inline v1::IdentifyRequest Identifying(v1::Input probe) {
  v1::IdentifyRequest request;
  *request.mutable_probe() = std::move(probe);
  return request;
}

}  // namespace earmark
