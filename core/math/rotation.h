#pragma once

#include "core/math/matrix.h"

namespace earmark {

// The rotation R, never a reflection, that maximises tr(Rᵀ square). With square = V S Wᵀ, it is
// V diag(1, ..., 1, det(V Wᵀ)) Wᵀ.
[[nodiscard]] MatrixD NearestRotation(const MatrixD& square);

}  // namespace earmark
