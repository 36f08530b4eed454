#include "core/training/vector_model.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "core/base/checks.h"
#include "core/math/symmetric.h"
#include "core/model/extractor_file.h"
#include "core/training/noise_learning.h"

namespace earmark {
namespace {

Vector ValuesOf(const Utterance& utterance) {
  return Vector::Map(utterance.vector.data(), std::ssize(utterance.vector));
}

const Utterance* Find(std::span<const Utterance> utterances, const std::string& id) {
  const auto found = std::ranges::lower_bound(utterances, id, {}, &Utterance::id);
  return found != utterances.end() && found->id == id ? &*found : nullptr;
}

absl::Status CheckVectors(std::span<const Utterance> utterances, Index dimension) {
  for (const Utterance& utterance : utterances) {
    if (utterance.vector.empty())
      return Error(kInvalidOption, "{:?} is audio, and this needs vectors", utterance.id);
    if (std::ssize(utterance.vector) != dimension) {
      return Error(kInvalidOption, "{:?} must have {} values, and has {}", utterance.id, dimension,
                   utterance.vector.size());
    }
    if (!AllFinite(ValuesOf(utterance)))
      return Error(kInvalidOption, "{:?} has a NaN or infinite value", utterance.id);
  }
  return absl::OkStatus();
}

absl::StatusOr<NoiseModel> Learn(const NoisyVectors& noise, std::span<const Utterance> clean,
                                 const Model& model) {
  RETURN_IF_ERROR(CheckName(kInvalidOption, "a noise's name", noise.name));
  RETURN_IF_ERROR(CheckVectors(noise.vectors, model.extractor.dimension()));
  std::vector<Vector> before;
  std::vector<Vector> after;
  for (const Utterance& noisy : noise.vectors) {
    if (const Utterance* twin = Find(clean, noisy.id)) {
      before.push_back(ValuesOf(*twin));
      after.push_back(ValuesOf(noisy));
    }
  }
  if (std::ssize(before) <= model.extractor.dimension()) {
    return Error(kTooLittleData,
                 "it needs more than {} vectors with the id of a clean one, beside those of the "
                 "speakers held out, and has {}",
                 model.extractor.dimension(), before.size());
  }
  NoiseModel result{.name = noise.name};
  ASSIGN_OR_RETURN(
      NoiseEntry entry,
      NoiseEntry::Create({.extractor_fingerprint = model.extractor.fingerprint}, std::nullopt,
                         VectorPairs{Stack(before), Stack(after)}.Joint()));
  result.entries.push_back(std::move(entry));
  return result;
}

// Those that training saw, but for strays, with a margin.
void SetLengths(std::span<const Utterance> clean, std::span<const NoisyVectors> noises,
                Model& model) {
  constexpr float kMargin = 1.3F;
  constexpr double kStrays = 0.001;
  std::vector<float> lengths;
  for (const Utterance& each : clean) lengths.push_back(ValuesOf(each).norm());
  for (const NoisyVectors& noise : noises) {
    for (const Utterance& each : noise.vectors) lengths.push_back(ValuesOf(each).norm());
  }
  const auto all = Vector::Map(lengths.data(), std::ssize(lengths));
  model.shortest_vector = Quantile(all, kStrays) / kMargin;
  model.longest_vector = Quantile(all, 1 - kStrays) * kMargin;
}

// Like a trained model's, the back end sees the noisy vectors as they will be served.
absl::StatusOr<Backend> FitBackend(std::span<const Utterance> clean,
                                   std::span<const NoisyVectors> noises, const Model& model) {
  std::map<std::string_view, std::vector<Vector>> by_speaker;
  for (const Utterance& utterance : clean) {
    std::vector<Vector>& own = by_speaker[utterance.speaker];
    own.push_back(ValuesOf(utterance));
    for (const NoisyVectors& noise : noises) {
      if (const Utterance* noisy = Find(noise.vectors, utterance.id))
        own.push_back(AsServed(ValuesOf(*noisy), false, model));
    }
  }
  std::vector<SpeakerVectors> speakers;
  for (const std::vector<Vector>& own : by_speaker | std::views::values)
    speakers.emplace_back(Stack(own));
  return TrainBackend(SequenceOf(speakers));
}

}  // namespace

absl::StatusOr<Model> TrainVectorModel(const std::string& name, std::span<const Utterance> clean,
                                       std::span<const NoisyVectors> noises, const Random& random) {
  const Index dimension = std::ssize(clean.front().vector);
  RETURN_IF_ERROR(CheckVectors(clean, dimension));
  ASSIGN_OR_RETURN(Extractor extractor,
                   Finalize({.kind = NoExtractor{dimension}, .fingerprint = name}));
  ASSIGN_OR_RETURN(const std::set<std::string> held_out,
                   HoldOut({std::from_range, clean | std::views::transform(&Utterance::speaker)},
                           random.Fork("held out")));
  std::vector<Utterance> training;
  std::vector<Utterance> calibration;
  for (const Utterance& utterance : clean)
    (held_out.contains(utterance.speaker) ? calibration : training).push_back(utterance);
  if (std::ssize(training) <= dimension) {
    return Error(
        kTooLittleData,
        "training needs more than {} vectors, beside those of the speakers held out, and has {}",
        dimension, training.size());
  }

  Model model{.name = name, .extractor = std::move(extractor)};
  Gaussian prior = FitGaussian(
      Stack(training | std::views::transform(ValuesOf) | std::ranges::to<std::vector>()));
  prior.covariance =
      Shrink(prior.covariance, 0.01);  // A network's outputs need not fill their space.
  RETURN_IF_ERROR(SetPrior(prior, model));
  for (const NoisyVectors& noise : noises) {
    if (std::ranges::contains(model.noise_models, noise.name, &NoiseModel::name))
      return Error(kInvalidOption, "two noises are named {:?}", noise.name);
    ASSIGN_OR_RETURN(model.noise_models.emplace_back(),
                     InContext(noise.name, Learn(noise, training, model)));
  }
  SetLengths(clean, noises, model);
  ASSIGN_OR_RETURN(model.backend, FitBackend(training, noises, model));
  RETURN_IF_ERROR(CalibrateOnVectors(calibration, noises, random.Fork("calibration"), model));
  return model;
}

absl::Status CalibrateOnVectors(std::span<const Utterance> vectors,
                                std::span<const NoisyVectors> noises, const Random& random,
                                Model& model, const StandIns& stand_ins) {
  constexpr std::size_t kRoundsPerNoise = 2;
  RETURN_IF_ERROR(CheckVectors(vectors, model.extractor.dimension()));
  for (const NoisyVectors& noise : noises)
    RETURN_IF_ERROR(
        InContext(noise.name, CheckVectors(noise.vectors, model.extractor.dimension())));
  if (noises.empty() && !model.noise_models.empty()) {
    return Error(kInvalidOption,
                 "its thresholds must hold in noise too, so give the same recordings' vectors in "
                 "noise, with --noisy");
  }
  std::vector<const Utterance*> order;
  for (const Utterance& utterance : vectors) order.push_back(&utterance);
  std::ranges::shuffle(order, random.Fork("order").engine());
  std::vector<Origin> origins;
  origins.reserve(order.size());
  for (const Utterance* utterance : order) origins.emplace_back(utterance->speaker, origins.size());
  ASSIGN_OR_RETURN(const LabelledTrials trials, DrawTrials(origins, random.Fork("trials")));
  const auto source = [&](std::size_t round, std::size_t i) -> std::span<const float> {
    const bool in_noise = !noises.empty() && random.Fork(round).Fork(i).Chance(0.5);
    const Utterance* noisy =
        in_noise ? Find(noises[round % noises.size()].vectors, order[i]->id) : nullptr;
    return (noisy != nullptr ? noisy : order[i])->vector;
  };
  return Calibrate(trials, std::max(1UZ, kRoundsPerNoise * noises.size()), source, model,
                   stand_ins);
}

}  // namespace earmark
