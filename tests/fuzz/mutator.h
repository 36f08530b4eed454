// Changing the bytes of a message mostly breaks its framing. This changes its fields instead.
#pragma once

#include <cstddef>
#include <cstdint>

#include <google/protobuf/message.h>

#include "core/base/random.h"

namespace earmark::fuzz {

// Changes `size` bytes in place, and returns how many there are now.
using ByteMutator = std::size_t (*)(std::uint8_t* data, std::size_t size, std::size_t max_size);

// Sets, clears or repeats one field at any depth.
void Mutate(google::protobuf::Message& message, ByteMutator mutate_bytes, Random& random);

}  // namespace earmark::fuzz
