#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <ranges>

#include "core/audio/resample.h"
#include "core/features/cepstra.h"
#include "core/features/digital_silence.h"
#include "core/features/mel.h"
#include "core/features/partials.h"
#include "core/math/kernels.h"
#include "tests/core/matrices.h"
#include "tests/support/sounds.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using std::numbers::pi;

// The mel power of one frame, by the definition. The analyzer's is four times the usual scale.
VectorD PlainMelPower(const Audio& audio, int frame, int bands, int transform_size, float warp_hz) {
  const std::vector<float>& x = audio.samples;
  const double mean = std::reduce(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
  const int rate = audio.sample_rate_hz;
  const int length = rate / 40;
  const auto mel = [&](double hz) { return std::log1p(hz / warp_hz); };
  const double spacing = (mel(0.475 * rate) - mel(60)) / (bands + 1);
  VectorD power = VectorD::Zero(bands);
  for (int bin = 1; bin <= transform_size / 2; ++bin) {
    std::complex<double> sum;
    for (int n = 0, t = frame * rate / 100; n < length; ++n, ++t) {
      const double window = 0.54 - 0.46 * std::cos(2 * pi * n / (length - 1));
      sum += window * (x[t + 1] - mean - 0.97 * (x[t] - mean)) *
             std::polar(1.0, 2 * pi * bin * n / transform_size);
    }
    const double place = (mel(1.0 * bin * rate / transform_size) - mel(60)) / spacing - 1;
    for (int band = 0; band < bands; ++band) {
      power[band] += 4 * std::norm(sum) * std::max(0.0, 1 - std::abs(place - band));
    }
  }
  return power;
}

using MelTest = InstructionSetTest;
ON_EVERY_INSTRUCTION_SET(MelTest);

TEST_P(MelTest, AgreesWithAPlainFourierSumInEveryBand) {
  for (const auto& [rate, bands, size, warp_hz] :
       {std::tuple(16'000, 40, 512, 2'000.F), {8'000, 30, 256, kMelWarpHz}}) {
    Audio audio = Resample(InHiss(Speech(Voice::kCarlo, 1.01), 30), rate);
    for (float& sample : audio.samples) sample += 0.1F;
    const Matrix power = MelAnalyzer(rate, bands, warp_hz).Analyze(audio.samples);
    ASSERT_EQ(power.rows(), 99);
    // Both frames of a pair, both sides of a block's edge, and a last frame without a partner.
    for (const int frame : {0, 47, 48, 98}) {
      const VectorD expected = PlainMelPower(audio, frame, bands, size, warp_hz);
      for (int band = 0; band < bands; ++band) {
        EXPECT_NEAR(power(frame, band) / expected[band], 1, 2e-3) << frame << ", " << band;
      }
    }
  }
}

TEST(TonesTest, LeaveTheBandsAsTheyWouldBeWithoutThem) {
  const MelAnalyzer mel(16'000, 40, kMelWarpHz, Tones::kRemoved);
  const Audio hiss = Hiss(1);
  const RowVector plain = ColumnMeans(mel.Analyze(hiss.samples));
  for (const double hz : {1'200, 3'333, 7'000}) {
    Random random(0);
    const Audio whining = MixNoise(hiss, Tone(hz, 1), -5, random);
    const RowVector gains = ColumnMeans(mel.Analyze(whining.samples)).cwiseQuotient(plain);
    EXPECT_LT(gains.maxCoeff(), 1.5) << hz;
    EXPECT_GT(gains.minCoeff(), 0.5) << hz;
  }
}

TEST(BandwidthTest, FollowsTheSpectrumAndNotTheRate) {
  const MelAnalyzer mel(16'000, 40);
  const Audio wide = Speech(Voice::kAllison, 5);
  EXPECT_GT(mel.BandwidthHz(mel.Analyze(wide.samples)), 6'000);
  EXPECT_NEAR(mel.BandwidthHz(mel.Analyze(Resample(Resample(wide, 8'000), 16'000).samples)), 4'000,
              500);
}

// The slope of a line through the five rows around each, where there are five.
MatrixD Slopes(const MatrixD& rows) {
  MatrixD slopes = MatrixD::Zero(rows.rows(), rows.cols());
  for (Index t = 2; t + 2 < rows.rows(); ++t) {
    for (int lag = -2; lag <= 2; ++lag) slopes.row(t) += lag / 10.0 * rows.row(t + lag);
  }
  return slopes;
}

TEST(CepstraTest, AgreeWithAPlainCosineTransformAndItsSlopes) {
  constexpr int kFrames = 20;
  constexpr int kMargin = 4;
  Random random(1);
  for (const CepstrumOptions& options :
       {CepstrumOptions(), {.bands = 9, .cepstra = 3, .deltas = 2, .delta_deltas = 1}}) {
    const Matrix power = Normal(kFrames, options.bands, random).array().exp();
    MatrixD cepstra = MatrixD::Zero(kFrames + 2 * kMargin, options.cepstra);
    for (int t = 0; t < cepstra.rows(); ++t) {
      for (int order = 1; order <= options.cepstra; ++order) {
        for (int band = 0; band < options.bands; ++band) {
          cepstra(t, order - 1) += std::sqrt(2.0 / options.bands) *
                                   std::log(power(std::clamp(t - kMargin, 0, kFrames - 1), band)) *
                                   std::cos(pi * order * (band + 0.5) / options.bands);
        }
      }
    }
    const MatrixD deltas = Slopes(cepstra);
    const MatrixD delta_deltas = Slopes(deltas);

    const FrameList frames{0, 1, 9, kFrames - 1};
    const Matrix features = CepstrumMaker(options).Features(power, frames);
    ASSERT_EQ(features.rows(), frames.size());
    for (const auto [row, frame] : std::views::enumerate(frames)) {
      Eigen::RowVectorXd expected(options.dimension());
      expected << cepstra.row(kMargin + frame), std::log(power.row(frame).sum()),
          deltas.row(kMargin + frame).head(options.deltas),
          delta_deltas.row(kMargin + frame).head(options.delta_deltas);
      EXPECT_LT(RelativeError(features.row(row), expected), 1e-4) << frame;
    }
  }
}

TEST(CepstraTest, AlignedFeaturesAreTheLowestOfEachKind) {
  CepstrumOptions options{.cepstra = 5, .deltas = 4, .delta_deltas = 3, .aligned_cepstra = 2};
  EXPECT_EQ(options.AlignedFeatures(), (std::vector{0, 1, 5, 6, 7, 10}));
  options.aligned_cepstra = 0;
  EXPECT_EQ(options.AlignedFeatures().size(), options.dimension());
}

TEST(PartialsTest, ThoseOfANoteOutlastThoseOfAVoice) {
  // In the lowest zone, the share of the partials that remains after the longest lag.
  const auto remaining = [](const Audio& sound) {
    const Matrix bins = MelAnalyzer(16'000, 40).AnalyzeFinely(InHiss(sound, 40).samples).low_bins;
    const RowVector cues = ColumnMeans(PartialCues(LogAbove(bins, 1e-30F)));
    return cues[4] / cues[0];
  };
  const Audio note = Synthesize(4, [](double time) {
    double sum = 0;
    for (int partial = 1; partial <= 8; ++partial) sum += std::sin(2 * pi * 220 * partial * time);
    return sum / 8;
  });
  EXPECT_GT(remaining(note), 0.7);
  for (const Voice voice : kDistinctVoices) EXPECT_LT(remaining(Speech(voice, 4)), 0.3);
}

TEST(LevelsTest, SnrEstimateFollowsTheMixedSnr) {
  const MelAnalyzer mel(16'000, 40);
  for (const Voice voice : kDistinctVoices) {
    const Audio speech = Speech(voice, 10);
    for (const double snr_db : {0, 10, 20}) {
      EXPECT_NEAR(EstimateSnrDb(mel.Analyze(InHiss(speech, snr_db).samples), mel.deemphasis()),
                  snr_db, 4);
    }
  }
}

TEST(DigitalSilenceTest, IsCutOutToTheSampleWhereverItLies) {
  Random random(2);
  const Audio sound = Hiss(1);
  const Audio expected = WithoutDigitalSilence(sound);
  ASSERT_EQ(expected.samples.size(), sound.samples.size());
  // A-law has no zero, so its silence is a small constant.
  for (const float level : {0.F, 8.F / 32'768}) {
    for (int round = 0; round < 20; ++round) {
      Audio gapped = sound;
      for (const std::size_t at : {sound.samples.size(), 1 + random.Below(15'000), 0UZ}) {
        gapped.samples.insert(gapped.samples.begin() + at, 320 + random.Below(2'000), level);
      }
      EXPECT_EQ(WithoutDigitalSilence(gapped).samples, expected.samples);
    }
  }
}

}  // namespace
}  // namespace earmark
