// Takes beeps, alarms and whines out of spectra. One that comes and goes is not heard in the
// pauses, so PMC cannot allow for it, and two recordings that share it would pass for one voice.
#pragma once

#include "core/math/matrix.h"

namespace earmark {

// Above 1 kHz, flattens each peak that stands alone: a voice's harmonics have neighbours, and its
// formants are wider. `power` is [frames x bins], from bin 1 up, of Hamming windows of 25 ms.
void RemoveTones(MutableMatrixView power, float bin_hz);

}  // namespace earmark
