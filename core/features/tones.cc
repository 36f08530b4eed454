#include "core/features/tones.h"

#include <algorithm>
#include <cmath>

namespace earmark {
namespace {

// Lower down, one harmonic of a high voice may well stand alone.
constexpr float kLowestToneHz = 1'000;
// A tone's lobe covers so many bins on either side of its peak. Beyond it lies a flank, wide enough
// to hold a voice's next harmonic.
constexpr Index kLobe = 3;
constexpr Index kFlank = 8;
constexpr Index kReach = kLobe + kFlank;
// How many times stronger than any bin of its flanks a tone is.
constexpr float kStandsOut = 6;

using Bins = Eigen::Map<Eigen::ArrayXf>;

using Chunk = Eigen::Array<float, 8, 1>;

Eigen::Map<Chunk> At(auto& values, Index first) { return Chunk::Map(values.data() + first); }

// The last chunk overlaps the one before, which spares a loop over what is left.
void InChunks(Index first, Index end, const auto& work) {
  const Index last = end - Chunk::SizeAtCompileTime;
  for (Index i = first; i < end; i += Chunk::SizeAtCompileTime) work(std::min(i, last));
}

void Flatten(Bins& bins, Index peak) {
  const float flanks =
      bins.segment<kFlank>(peak - kReach).mean() + bins.segment<kFlank>(peak + kLobe + 1).mean();
  auto lobe = bins.segment<2 * kLobe + 1>(peak - kLobe);
  lobe = lobe.min(flanks / 2);
}

}  // namespace

[[gnu::flatten]] void RemoveTones(MutableMatrixView power, float bin_hz) {
  const Index first = std::lround(kLowestToneHz / bin_hz);
  const Index end = power.cols() - kReach;
  Eigen::ArrayXf fours(power.cols());  // Entry i is the strongest of the four bins from i on.
  Eigen::ArrayXf excess(power.cols());
  for (Index frame = 0; frame < power.rows(); ++frame) {
    Bins bins(&power(frame, 0), power.cols());
    InChunks(first - kReach, power.cols() - 3, [&](Index i) {
      At(fours, i) = At(bins, i).max(At(bins, i + 1)).max(At(bins, i + 2).max(At(bins, i + 3)));
    });
    Chunk greatest = Chunk::Zero();
    InChunks(first, end, [&](Index i) {
      const Chunk below = At(fours, i - kReach).max(At(fours, i - kReach + 4));
      const Chunk above = At(fours, i + kLobe + 1).max(At(fours, i + kLobe + 5));
      At(excess, i) = At(bins, i) - kStandsOut * below.max(above);
      greatest = greatest.max(At(excess, i));
    });
    if (greatest.maxCoeff() <= 0) continue;
    for (Index bin = first; bin < end; ++bin) {
      if (excess[bin] > 0 && bins[bin] >= std::max(bins[bin - 1], bins[bin + 1]))
        Flatten(bins, bin);
    }
  }
}

}  // namespace earmark
