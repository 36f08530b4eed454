#pragma once

#include <cstdint>

namespace earmark {

// Numbered as in model.proto.
enum class Sex : std::uint8_t { kEither, kFemale, kMale };

}  // namespace earmark
