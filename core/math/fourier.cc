#include "core/math/fourier.h"

#include <new>

extern "C" {
#include <libavutil/tx.h>
}

namespace earmark {

Fourier::Fourier(Index size, Direction direction)
    : context_(nullptr, [](AVTXContext* context) { av_tx_uninit(&context); }) {
  const float scale = 1;
  // Eigen's storage is aligned for the build's architecture, which may be less than FFmpeg needs.
  const std::uint64_t flags = EIGEN_MAX_ALIGN_BYTES < 32 ? AV_TX_UNALIGNED : 0;
  if (av_tx_init(std::out_ptr(context_, context_.get_deleter()), &transform_, AV_TX_FLOAT_FFT,
                 direction == Direction::kInverse ? 1 : 0, static_cast<int>(size), &scale,
                 flags) < 0) {
    throw std::bad_alloc();
  }
}

void Fourier::Transform(Eigen::VectorXcf& in, Eigen::VectorXcf& out) {
  transform_(context_.get(), out.data(), in.data(), sizeof(std::complex<float>));
}

}  // namespace earmark
