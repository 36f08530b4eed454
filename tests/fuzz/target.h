// What each fuzzer's file defines. Linked with libfuzzer.cc it is fuzzed; with seeds_test.cc,
// tested.
#pragma once

#include <functional>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace google::protobuf {
class Message;
}

namespace earmark::fuzz {

struct Target {
  // Sound inputs to start from.
  std::vector<std::string> seeds;
  // Gives an input to the product, and returns what that made of it.
  std::function<absl::Status(std::string_view)> run;
  // If inputs are messages, their type. They are then changed field by field.
  const google::protobuf::Message* prototype = nullptr;
};

[[nodiscard]] Target MakeTarget();

// Ends the program, which is how a fuzzer learns of a broken promise.
void Require(bool promise, std::source_location where = std::source_location::current());

// No input may be the product's own fault, and every refusal has a reason and a message.
void RequireExplained(const absl::Status& status);

}  // namespace earmark::fuzz
