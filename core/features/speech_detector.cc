#include "core/features/speech_detector.h"

#include <algorithm>
#include <ranges>

#include "core/features/mel.h"
#include "core/math/kernels.h"

namespace earmark {
namespace {

constexpr Index kHop = 8;

// The chance of speech in each patch. Long recordings go a piece at a time, to stay in cache.
Vector SpeechChances(const Network& detector, const Matrix& power) {
  constexpr Index kPiece = 120;
  Vector chances(power.rows() < kPatchFrames ? 0 : 1 + (power.rows() - kPatchFrames) / kHop);
  for (Index first = 0; first < chances.size(); first += kPiece) {
    const Index count = std::min(kPiece, chances.size() - first);
    const Matrix patches =
        Patches(power.middleRows(first * kHop, (count - 1) * kHop + kPatchFrames), kHop);
    chances.segment(first, count) = Probabilities(Activations(detector, patches).back());
  }
  return chances;
}

// The mean of the values within `reach` of `centre`.
float MeanAround(const Vector& values, Index centre, Index reach) {
  const Index first = std::max<Index>(0, centre - reach);
  return values.segment(first, std::min(values.size(), centre + reach + 1) - first).mean();
}

}  // namespace

Matrix Patches(const Matrix& power, Index hop) {
  constexpr Index kRows = kPatchFrames / 2;
  constexpr float kDepth = 11.5F;  // 50 dB.
  const Index bands = power.cols();
  const auto pairs = Matrix::Map(power.data(), power.rows() / 2, 2 * bands);
  const Matrix logs = LogAbove(pairs.leftCols(bands) + pairs.rightCols(bands), 1e-30F);

  Matrix patches(logs.rows() < kRows ? 0 : 1 + (logs.rows() - kRows) / (hop / 2), PatchSize(bands));
  RowVector mean(bands);
  for (Index i = 0; i < patches.rows(); ++i) {
    const auto source = Flat(logs).segment(i * hop / 2 * bands, patches.cols());
    patches.row(i) = source.cwiseMax(source.maxCoeff() - kDepth);
    auto patch = Matrix::Map(&patches(i, 0), kRows, bands);
    mean.setZero();
    for (Index row = 0; row < kRows; ++row) mean += patch.row(row);
    patch.rowwise() -= mean / kRows;
  }
  return patches;
}

DetectedSpeech DetectSpeech(const Network& detector, const Matrix& power) {
  // Any sound resembles speech now and then, so a patch counts only if the second around it does.
  constexpr Index kReach = 6;
  constexpr float kConfirmed = 0.5F;
  constexpr float kNearSpeech = 0.12F;

  const Vector chances = SpeechChances(detector, power);
  DetectedSpeech speech;
  Index confirmed = 0;
  for (Index i = 0; i < chances.size(); ++i) {
    const float around = MeanAround(chances, i, kReach);
    if (around > kConfirmed && chances[i] > 0.5F) ++confirmed;
    if (around < kNearSpeech) continue;
    // Each patch speaks for its middle frames; the first and last, for the ends too.
    const Index middle = i * kHop + (kPatchFrames - kHop) / 2;
    speech.frames.append_range(
        std::views::iota(static_cast<int>(i == 0 ? 0 : middle),
                         static_cast<int>(i + 1 == chances.size() ? power.rows() : middle + kHop)));
  }
  speech.seconds = static_cast<float>(confirmed * kHop) / kFramesPerSecond;
  return speech;
}

}  // namespace earmark
