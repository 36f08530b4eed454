#include "core/identification/speaker_model.h"

#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "core/gmm/estimator.h"
#include "core/math/kernels.h"
#include "core/math/symmetric.h"
#include "core/noise/pmc.h"

namespace earmark {
namespace {

constexpr int kGaussians = 128;
// Each Gaussian has only some twenty frames, so its variances are floored at these shares of those
// of all frames.
constexpr float kTrainingFloor = 0.1F;
constexpr float kRefitFloor = 0.2F;
// How often the filter between the microphones is estimated, starting from none.
constexpr int kFilterRounds = 2;

Matrix CentredCepstra(const Matrix& power) {
  Matrix cepstra = Cepstra(power);
  SubtractFromRows(ColumnMeans(cepstra), cepstra);
  return cepstra;
}

double MeanLogLikelihood(const Gmm& gmm, const Matrix& cepstra) {
  return gmm.Align(cepstra).log_likelihood() / static_cast<double>(cepstra.rows());
}

// Half the log-determinant of the covariance of centred frames, or NaN if it is singular.
double LogVolume(const Matrix& cepstra) {
  const Matrix covariance = Product(cepstra.transpose(), cepstra) / cepstra.rows();
  const std::optional<MatrixD> whitener = Whitener(covariance.cast<double>());
  if (!whitener) return std::numeric_limits<double>::quiet_NaN();
  return -whitener->diagonal().array().log().sum();
}

// Each band's gain in the filter that turns the mean log spectrum of `from` into that of `to`
// (equation 4). Only its level and two cepstra are kept: a freer filter shapes the noise until an
// impostor's model fits.
RowVector FilterBetween(const Matrix& from, const Matrix& to) {
  constexpr int kOrders = 3;
  constexpr float kFloor = 1e-7F;
  const RowVector difference =
      ColumnMeans(LogAbove(to, kFloor)) - ColumnMeans(LogAbove(from, kFloor));
  const auto bands = static_cast<float>(difference.size());
  const RowVector angles = RowVector::LinSpaced(difference.size(), 0.5F, bands - 0.5F) *
                           (std::numbers::pi_v<float> / bands);
  RowVector smooth = RowVector::Zero(difference.size());
  for (int order = 0; order < kOrders; ++order) {
    const RowVector cosine = (order * angles).array().cos();
    smooth += cosine * (cosine.dot(difference) / cosine.squaredNorm());
  }
  return smooth.array().exp();
}

}  // namespace

SpeakerModel::SpeakerModel(Spectra enrolment)
    : enrolment_(std::move(enrolment)),
      gmm_(TrainGmm(Cepstra(enrolment_.power),
                    {.components = kGaussians, .variance_floor = kTrainingFloor})),
      assignment_(gmm_.Align(Cepstra(enrolment_.power), {.beam = 0})) {}

double SpeakerModel::Score(const Spectra& test, IdentificationMethod method) const {
  switch (method) {
    case IdentificationMethod::kNone:
      return MeanLogLikelihood(gmm_, Cepstra(test.power));
    case IdentificationMethod::kCms:
      return ScoreWithoutMeans(test);
    case IdentificationMethod::kAdditive:
      return MeanLogLikelihood(Refit(Cepstra(AddNoise(enrolment_.power, test.noise))),
                               Cepstra(test.power));
    case IdentificationMethod::kChannel:
      return ScoreAcrossChannels(test);
    case IdentificationMethod::kSymmetric:
      return ScoreInBothNoises(test);
  }
  std::unreachable();
}

Gmm SpeakerModel::Refit(const Matrix& cepstra) const {
  Statistics statistics(gmm_.components(), gmm_.dimension(), Statistics::Order::kSecond);
  statistics.Add(cepstra, assignment_);
  const RowVector variances = ColumnMeans(cepstra.cwiseAbs2()) - ColumnMeans(cepstra).cwiseAbs2();
  return Maximize(statistics, gmm_, kRefitFloor * variances);
}

// Moving the test to the mixture's mean is the same as moving both to zero.
double SpeakerModel::ScoreWithoutMeans(const Spectra& test) const {
  Matrix cepstra = CentredCepstra(test.power);
  SubtractFromRows(-Product(gmm_.weights().transpose(), gmm_.means()), cepstra);
  return MeanLogLikelihood(gmm_, cepstra);
}

// Section 2.1.
double SpeakerModel::ScoreAcrossChannels(const Spectra& test) const {
  Matrix enrolment = AddNoise(enrolment_.power, test.noise);
  for (int round = 0; round < kFilterRounds; ++round) {
    const RowVector filter = FilterBetween(test.power, enrolment);
    enrolment = AddNoise(enrolment_.power, test.noise * filter.asDiagonal());
  }
  return MeanLogLikelihood(Refit(CentredCepstra(enrolment)), CentredCepstra(test.power));
}

// Section 2.2. Each speaker is scored on differently altered frames, and noise draws frames
// together, which raises their density under any model: alone, the likelihood would choose the
// noisiest enrolment. Adding the frames' log volume measures it in units of their own spread. For
// the same reason the test gets the enrolment's noise frame by frame, and not its mean.
double SpeakerModel::ScoreInBothNoises(const Spectra& test) const {
  Matrix enrolment = AddNoise(enrolment_.power, test.noise);
  Matrix altered = AddNoise(test.power, enrolment_.noise);
  for (int round = 0; round < kFilterRounds; ++round) {
    const RowVector filter = FilterBetween(altered, enrolment);
    enrolment = AddNoise(enrolment_.power, test.noise * filter.asDiagonal());
    altered = AddNoise(test.power, enrolment_.noise * filter.cwiseInverse().asDiagonal());
  }
  const Matrix cepstra = CentredCepstra(altered);
  return MeanLogLikelihood(Refit(CentredCepstra(enrolment)), cepstra) + LogVolume(cepstra);
}

}  // namespace earmark
