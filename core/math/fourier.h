#pragma once

#include <complex>
#include <memory>

#include "core/math/matrix.h"

struct AVTXContext;

namespace earmark {

// FFmpeg's complex FFT, unscaled in both directions. It has scratch space: one to a thread.
class Fourier {
 public:
  enum class Direction : bool { kForward, kInverse };

  // `size` is a power of two, at most 131,072.
  Fourier(Index size, Direction direction);

  // Both are distinct and of the transform's size.
  void Transform(Eigen::VectorXcf& in, Eigen::VectorXcf& out);

 private:
  std::unique_ptr<AVTXContext, void (*)(AVTXContext*)> context_;
  void (*transform_)(AVTXContext*, void*, void*, std::ptrdiff_t) = nullptr;
};

}  // namespace earmark
