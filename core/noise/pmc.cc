#include "core/noise/pmc.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/math/kernels.h"

namespace earmark {

Matrix AddNoise(const Matrix& power, const Matrix& noise, Index first) {
  Matrix noisy(power.rows(), power.cols());
  for (Index done = 0; done < power.rows();) {
    const Index from = (first + done) % noise.rows();
    const Index count = std::min(noise.rows() - from, power.rows() - done);
    const Index size = count * power.cols();
    Vector::Map(&noisy(done, 0), size) =
        Vector::Map(&power(done, 0), size) + Vector::Map(&noise(from, 0), size);
    done += count;
  }
  return noisy;
}

UbmAdapter::UbmAdapter(Gmm ubm, CepstrumMaker cepstra, std::vector<Matrix> voices)
    : ubm_(std::move(ubm)), cepstra_(std::move(cepstra)), voices_(std::move(voices)) {
  for (const Matrix& voice : voices_) {
    // Noise changes which frames count as loud, so every frame needs its posteriors.
    const auto all =
        std::views::iota(0, static_cast<int>(voice.rows())) | std::ranges::to<FrameList>();
    Matrix features = cepstra_.Features(voice, all);
    cepstra_.Normalize(SelectRows(features, LoudFrames(voice)), features);
    // Every noisy request sums over these, so they are pruned harder than its own.
    posteriors_.push_back(ubm_.Align(features, {.sharpness = kUbmAlignment.sharpness, .beam = 1}));
  }
  clean_ = MomentsIn(Matrix::Zero(1, cepstra_.options().bands));
}

UbmAdapter::Moments UbmAdapter::MomentsIn(const Matrix& noise) const {
  Statistics statistics(ubm_.components(), ubm_.dimension(), Statistics::Order::kSecond);
  Index first = 0;
  for (const auto& [voice, posteriors] : std::views::zip(voices_, posteriors_)) {
    const Matrix noisy = AddNoise(voice, noise, first);
    first += voice.rows();
    const FrameList loud = LoudFrames(noisy);
    statistics.Add(cepstra_.VoiceFeatures(noisy, loud), posteriors, loud);
  }

  // A few frames' worth of the UBM itself steadies the Gaussians that the voices barely reach.
  constexpr float kPriorFrames = 2;
  Moments moments{.counts = statistics.counts().array() + kPriorFrames};
  const auto per_frame = moments.counts.cwiseInverse().eval();
  moments.means = per_frame.asDiagonal() * (statistics.sums() + kPriorFrames * ubm_.means());
  const Matrix prior_squares = ubm_.variances() + ubm_.means().cwiseAbs2();
  moments.variances =
      (per_frame.asDiagonal() * (statistics.squares() + kPriorFrames * prior_squares) -
       moments.means.cwiseAbs2())
          .cwiseMax(1e-3F * ubm_.variances());
  return moments;
}

// The voices are too few to estimate the UBM anew, but enough to say how noise changes it.
Gmm UbmAdapter::Adapt(const Matrix& noise) const {
  const Moments noisy = MomentsIn(noise);
  return {ubm_.weights().array() * noisy.counts.array() / clean_.counts.array(),
          ubm_.means() + noisy.means - clean_.means,
          ubm_.variances().array() * noisy.variances.array() / clean_.variances.array(),
          ubm_.aligned()};
}

}  // namespace earmark
