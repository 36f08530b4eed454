// Settings for files that Highway compiles once for each instruction set. Include it first.
#pragma once

#include <cstddef>

// The build's own architecture is the floor, so the older sets would never run.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)

namespace earmark {

// The floats in the widest vector.
inline constexpr std::ptrdiff_t kMaxLanes = 16;

constexpr std::ptrdiff_t PaddedToVectors(std::ptrdiff_t count) {
  return (count + kMaxLanes - 1) / kMaxLanes * kMaxLanes;
}

}  // namespace earmark
