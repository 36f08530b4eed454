#include "core/kaldi/mfcc.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>
#include <vector>

#include "core/math/fourier.h"
#include "core/math/kernels.h"

namespace earmark::kaldi {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kLeastPower = std::numeric_limits<float>::epsilon();

Index SamplesIn(float milliseconds, const Settings& settings) {
  return static_cast<Index>(settings.sample_frequency() * 0.001 * milliseconds);
}

Eigen::ArrayXf Window(const Settings& settings) {
  const Eigen::ArrayXf cosine =
      Eigen::ArrayXf::LinSpaced(SamplesIn(settings.frame_length(), settings), 0, 2 * kPi).cos();
  if (settings.window_type() == "povey") return (0.5F - 0.5F * cosine).max(0).pow(0.85F);
  if (settings.window_type() == "hamming") return 0.54F - 0.46F * cosine;
  if (settings.window_type() == "hanning") return 0.5F - 0.5F * cosine;
  return Eigen::ArrayXf::Ones(cosine.size());
}

Matrix MelFilters(const Settings& settings, Index bins) {
  const auto mel = [](float hz) { return std::log1p(hz / 700); };
  const float nyquist = settings.sample_frequency() / 2;
  const float low = mel(settings.low_freq());
  const float high = mel(settings.high_freq() + (settings.high_freq() > 0 ? 0 : nyquist));
  const float spacing = (high - low) / static_cast<float>(settings.num_mel_bins() + 1);
  return Matrix::NullaryExpr(bins, settings.num_mel_bins(), [&](Index bin, Index band) {
    const float place =
        (mel(nyquist * static_cast<float>(bin + 1) / static_cast<float>(bins)) - low) / spacing;
    return std::max(0.F, 1 - std::abs(place - static_cast<float>(band + 1)));
  });
}

Matrix Cosines(const Settings& settings) {
  const double bands = settings.num_mel_bins();
  const double lifter = settings.cepstral_lifter();
  return Matrix::NullaryExpr(
      settings.num_mel_bins(), settings.num_ceps(), [&](double band, double order) {
        const double lift = lifter == 0 ? 1 : 1 + lifter / 2 * std::sin(kPi * order / lifter);
        return static_cast<float>(lift * std::sqrt((order == 0 ? 1 : 2) / bands) *
                                  std::cos(kPi / bands * (band + 0.5) * order));
      });
}

// Each order is the slope of the one before. The first and last frames are repeated, far enough
// for every order to reach into.
Matrix WithDeltas(const Matrix& cepstra, const Settings& settings) {
  const Index window = settings.delta_window();
  Index margin = window * settings.delta_order();
  Matrix order =
      Matrix::NullaryExpr(cepstra.rows() + 2 * margin, cepstra.cols(), [&](Index row, Index col) {
        return cepstra(std::clamp<Index>(row - margin, 0, cepstra.rows() - 1), col);
      });
  Matrix features(cepstra.rows(), cepstra.cols() * (settings.delta_order() + 1));
  features.leftCols(cepstra.cols()) = cepstra;
  const float squares = static_cast<float>(window * (window + 1) * (2 * window + 1)) / 3;
  for (Index done = 1; done <= settings.delta_order(); ++done) {
    Matrix slope = Matrix::Zero(order.rows() - 2 * window, order.cols());
    for (Index step = -window; step <= window; ++step) {
      slope += static_cast<float>(step) / squares * order.middleRows(window + step, slope.rows());
    }
    order = std::move(slope);
    margin -= window;
    features.middleCols(done * cepstra.cols(), cepstra.cols()) =
        order.middleRows(margin, cepstra.rows());
  }
  if (settings.columns().empty()) return features;
  return features(Eigen::all, std::vector(std::from_range, settings.columns()));
}

Matrix LessSlidingMean(const Matrix& features, Index window) {
  window = std::min(window, features.rows());
  Matrix centred(features.rows(), features.cols());
  Eigen::RowVectorXd sum = features.topRows(window).cast<double>().colwise().sum();
  for (Index frame = 0, start = 0; frame < features.rows(); ++frame) {
    if (frame - window / 2 > start && start + window < features.rows()) {
      sum += (features.row(start + window) - features.row(start)).cast<double>();
      ++start;
    }
    centred.row(frame) = features.row(frame) - (sum / window).cast<float>();
  }
  return centred;
}

std::vector<int> FramesAbove(const Vector& energies, float threshold, const Settings& settings) {
  const Index reach = settings.vad_frames_context();
  std::vector<int> voiced;
  for (int frame = 0; frame < energies.size(); ++frame) {
    const Index first = std::max<Index>(0, frame - reach);
    const auto around =
        energies.segment(first, std::min(energies.size(), frame + reach + 1) - first);
    if ((around.array() > threshold).cast<float>().mean() >= settings.vad_proportion_threshold())
      voiced.push_back(frame);
  }
  return voiced;
}

// Kaldi's threshold depends on the gain. In a very quiet recording it would keep next to nothing,
// and two such would then look alike, so there the louder half of the frames counts.
std::vector<int> VoicedFrames(const Vector& energies, const Settings& settings) {
  constexpr std::size_t kFewestFrames = 50;
  const float threshold =
      settings.vad_energy_threshold() + settings.vad_energy_mean_scale() * energies.mean();
  std::vector<int> voiced = FramesAbove(energies, threshold, settings);
  return voiced.size() >= kFewestFrames ? voiced : FramesAbove(energies, energies.mean(), settings);
}

}  // namespace

FeatureMaker::FeatureMaker(Settings settings)
    : settings_(std::move(settings)),
      window_(Window(settings_)),
      filters_(MelFilters(settings_,
                          static_cast<Index>(std::bit_ceil<std::size_t>(window_.size()) / 2))),
      cosines_(Cosines(settings_)) {}

Matrix FeatureMaker::Features(std::span<const float> samples) const {
  const Matrix cepstra = Cepstra(samples);
  return SelectRows(LessSlidingMean(WithDeltas(cepstra, settings_), settings_.cmn_window()),
                    VoicedFrames(cepstra.col(0), settings_));
}

Matrix FeatureMaker::Cepstra(std::span<const float> samples) const {
  constexpr float kFullScale = 32'768;
  const Index count = std::ssize(samples);
  const Index length = window_.size();
  const Index shift = SamplesIn(settings_.frame_shift(), settings_);
  const Index frames =
      settings_.snip_edges() ? 1 + (count - length) / shift : (count + shift / 2) / shift;
  const Index lead = settings_.snip_edges() ? 0 : length / 2 - shift / 2;

  const Index size = 2 * filters_.rows();
  Fourier fourier(size, Fourier::Direction::kForward);
  Eigen::VectorXcf time = Eigen::VectorXcf::Zero(size);
  Eigen::VectorXcf spectrum(size);
  Eigen::ArrayXf frame(length +
                       1);  // Pre-emphasis takes the first sample for the one before it too.
  Matrix bins(frames, filters_.rows());
  Vector energies(frames);
  for (Index row = 0; row < frames; ++row) {
    for (Index i = 0; i < length; ++i) {
      const Index at = row * shift - lead + i;  // Past an end, the sound is mirrored.
      frame[i + 1] = kFullScale * samples[at < 0 ? -at - 1 : std::min(at, 2 * count - 1 - at)];
    }
    frame[0] = frame[1];
    if (settings_.remove_dc_offset()) frame -= frame.tail(length).mean();
    energies[row] = std::log(
        std::max({frame.tail(length).square().sum(), kLeastPower, settings_.energy_floor()}));
    time.head(length).real() =
        window_ * (frame.tail(length) - settings_.preemphasis_coefficient() * frame.head(length));
    fourier.Transform(time, spectrum);
    bins.row(row) = spectrum.segment(1, bins.cols()).cwiseAbs2();
  }
  Matrix cepstra = Product(LogAbove(Product(bins, filters_), kLeastPower), cosines_);
  if (settings_.use_energy()) cepstra.col(0) = energies;
  return cepstra;
}

}  // namespace earmark::kaldi
