#include "core/features/speech_detector.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/features/partials.h"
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

// The log odds of speech in each patch. Neighbours overlap, so one that lies between two clear
// cases of a kind takes their mean, and the network has little more than half the work.
Vector SpeechLogOdds(const Network& detector, const Patches& patches) {
  constexpr Index kPiece = 120;  // Long recordings go a piece at a time, to stay in cache.
  constexpr float kClear = 2;
  const auto count = static_cast<int>(patches.size());
  Vector log_odds(count);
  const auto judge = [&](const std::vector<int>& listed) {
    for (const std::span<const int> piece : listed | std::views::chunk(kPiece)) {
      log_odds(piece) = Flat(Activations(detector, patches.Rows(piece)).back());
    }
  };
  judge({std::from_range, std::views::iota(0, count) | std::views::stride(2)});

  std::vector<int> doubtful;
  for (int i = 1; i < count; i += 2) {
    const float before = log_odds[i - 1];
    const float after = i + 1 < count ? log_odds[i + 1] : 0;
    log_odds[i] = (before + after) / 2;
    if (std::min(before, after) < kClear && std::max(before, after) > -kClear)
      doubtful.push_back(i);
  }
  judge(doubtful);
  return log_odds;
}

// Music passes for speech often, but weakly and briefly. So some one stretch must add up to strong
// evidence, and the more sound there is that might be speech, the stronger. A voice in a crowd is
// weak too, so far less is asked of a sound that holds no notes.
bool IsConvincing(const Vector& log_odds, std::size_t candidate_frames, float steadiness) {
  constexpr float kSurest = 9;
  constexpr float kToll = 1;
  constexpr float kHoldsNotes = 0.22F;
  constexpr float kUsualFrames = 10 * kFramesPerSecond;
  float evidence = 0;
  float best = 0;
  for (const float patch : log_odds) {
    evidence = std::max(0.F, evidence + std::clamp(patch, -kSurest, kSurest) - kToll);
    best = std::max(best, evidence);
  }
  const float length = std::max(1.F, static_cast<float>(candidate_frames) / kUsualFrames);
  const float enough = steadiness > kHoldsNotes ? 45 : 10;
  return best >= enough * (1 + std::log(length));
}

}  // namespace

Index Patches::Width(Index bands) {
  return kDetailRows * bands + kOutlineRows * (kBandGroups + kPartialCues);
}

Patches::Patches(const FineSpectra& spectra)
    : band_groups_(Matrix::Zero(spectra.power.cols(), kBandGroups)) {
  constexpr float kTiny = 1e-30F;
  const Matrix& power = spectra.power;
  const Matrix halved = Halve(power);
  detail_ = LogAbove(halved, kTiny);
  outline_ = LogAbove(Halve(Halve(halved)), kTiny);
  partials_ = Halve(Halve(PartialCues(LogAbove(Halve(spectra.low_bins), kTiny))));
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
      const Index hop = std::clamp<Index>(patch - kLead + i, 0, outline_.rows() - 1);
      around.row(i) = outline_.row(hop);
      rows.row(row).segment<kPartialCues>(rows.cols() - (i + 1) * kPartialCues) =
          partials_.row(hop);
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

DetectedSpeech DetectSpeech(const Network& detector, const FineSpectra& spectra) {
  // Any sound resembles speech now and then, so a patch counts only if the second around it does.
  constexpr Index kReach = 6;
  constexpr float kConfirmed = 0.35F;
  constexpr float kNearSpeech = 0.12F;

  if (spectra.power.rows() < Patches::kFrames) return {};
  const Patches patches(spectra);
  const Vector log_odds = SpeechLogOdds(detector, patches);
  const Vector chances = log_odds.array().logistic();
  const Vector around = MovingMean(chances, kReach);
  DetectedSpeech speech;
  Index confirmed = 0;
  for (Index i = 0; i < chances.size(); ++i) {
    if (around[i] > kConfirmed && chances[i] > kConfirmed) ++confirmed;
    if (around[i] < kNearSpeech) continue;
    // Each patch speaks for its middle frames; the first and last, for the ends too.
    const Index middle = i * kHop + (Patches::kFrames - kHop) / 2;
    speech.frames.append_range(std::views::iota(
        static_cast<int>(i == 0 ? 0 : middle),
        static_cast<int>(i + 1 == chances.size() ? spectra.power.rows() : middle + kHop)));
  }
  speech.seconds = static_cast<float>(confirmed * kHop) / kFramesPerSecond;
  speech.convincing = IsConvincing(log_odds, speech.frames.size(), Steadiness(patches.partials()));
  return speech;
}

}  // namespace earmark
