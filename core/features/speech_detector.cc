#include "core/features/speech_detector.h"

#include <algorithm>
#include <ranges>

#include "core/features/mel.h"
#include "core/math/kernels.h"
#include "core/math/moments.h"

namespace earmark {
namespace {

constexpr Index kHop = Patches::kHopFrames;
constexpr Index kDetailRows = Patches::kFrames / 2;
constexpr Index kOutlineRows = 20;
constexpr Index kBandGroups = 10;

// The mean of each two rows.
Matrix Halve(const Matrix& power) {
  const auto pairs = Matrix::Map(power.data(), power.rows() / 2, 2 * power.cols());
  return 0.5F * (pairs.leftCols(power.cols()) + pairs.rightCols(power.cols()));
}

// The chance of speech in each patch. Long recordings go a piece at a time, to stay in cache.
Vector SpeechChances(const Network& detector, const Patches& patches) {
  constexpr Index kPiece = 120;
  const std::vector all(std::from_range, std::views::iota(0, static_cast<int>(patches.size())));
  Vector chances(patches.size());
  for (const std::span<const int> piece : all | std::views::chunk(kPiece)) {
    chances.segment(piece.front(), std::ssize(piece)) =
        Probabilities(Activations(detector, patches.Rows(piece)).back());
  }
  return chances;
}

}  // namespace

Index Patches::Width(Index bands) { return kDetailRows * bands + kOutlineRows * kBandGroups; }

Patches::Patches(const Matrix& power) : band_groups_(Matrix::Zero(power.cols(), kBandGroups)) {
  constexpr float kTiny = 1e-30F;
  const Matrix halved = Halve(power);
  detail_ = LogAbove(halved, kTiny);
  outline_ = LogAbove(Halve(Halve(halved)), kTiny);
  for (Index band = 0; band < power.cols(); ++band) {
    band_groups_(band, band * kBandGroups / power.cols()) = 0.5F;
  }
}

Index Patches::size() const { return std::max<Index>(0, outline_.rows() - kFrames / kHop + 1); }

Matrix Patches::Rows(std::span<const int> patches) const {
  constexpr float kDepth = 11.5F;  // 50 dB.
  constexpr Index kLead = (kOutlineRows - kFrames / kHop) / 2;
  const Index bands = detail_.cols();
  Matrix rows(std::ssize(patches), Width(bands));
  Matrix around(kOutlineRows, bands);
  Matrix detail(kDetailRows, bands);
  for (const auto [row, patch] : std::views::enumerate(patches)) {
    for (Index i = 0; i < kOutlineRows; ++i) {
      around.row(i) = outline_.row(std::clamp<Index>(patch - kLead + i, 0, outline_.rows() - 1));
    }
    const float floor = around.maxCoeff() - kDepth;
    around = around.cwiseMax(floor);
    detail = detail_.middleRows(patch * kHop / 2, kDetailRows).cwiseMax(floor);
    const RowVector colour = ColumnMeans(around);
    SubtractFromRows(colour, around);
    SubtractFromRows(colour, detail);
    rows.row(row).head(detail.size()) = Flat(detail);
    Multiply(around, band_groups_,
             Matrix::Map(&rows(row, detail.size()), kOutlineRows, kBandGroups));
  }
  return rows;
}

DetectedSpeech DetectSpeech(const Network& detector, const Matrix& power) {
  // Any sound resembles speech now and then, so a patch counts only if the second around it does.
  constexpr Index kReach = 6;
  constexpr float kConfirmed = 0.35F;
  constexpr float kNearSpeech = 0.12F;

  const Vector chances = SpeechChances(detector, Patches(power));
  const Vector around = MovingMean(chances, kReach);
  DetectedSpeech speech;
  Index confirmed = 0;
  for (Index i = 0; i < chances.size(); ++i) {
    if (around[i] > kConfirmed && chances[i] > kConfirmed) ++confirmed;
    if (around[i] < kNearSpeech) continue;
    // Each patch speaks for its middle frames; the first and last, for the ends too.
    const Index middle = i * kHop + (Patches::kFrames - kHop) / 2;
    speech.frames.append_range(
        std::views::iota(static_cast<int>(i == 0 ? 0 : middle),
                         static_cast<int>(i + 1 == chances.size() ? power.rows() : middle + kHop)));
  }
  speech.seconds = static_cast<float>(confirmed * kHop) / kFramesPerSecond;
  return speech;
}

}  // namespace earmark
