#include "core/model/model_file.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/base/checks.h"
#include "core/base/files.h"
#include "core/features/speech_detector.h"
#include "core/model/envelope.h"
#include "core/model/extractor_file.h"
#include "core/model/noise_file.h"

namespace earmark {
namespace {

constexpr FileKind kModelFile{.name = "earmark-model", .version = 1, .failure = kInvalidModel};

stored::Backend ToStored(const Backend& backend) {
  stored::Backend result;
  *result.mutable_mean() = ToTensor(backend.mean.transpose());
  *result.mutable_whitener() = ToTensor(backend.whitener);
  *result.mutable_centre() = ToTensor(backend.centre.transpose());
  *result.mutable_basis() = ToTensor(backend.basis);
  *result.mutable_between() = ToTensor(backend.between.transpose());
  result.set_rescales(backend.rescales);
  return result;
}

absl::StatusOr<Backend> ReadBackend(const stored::Backend& backend, Index rank) {
  Backend result{.rescales = backend.rescales()};
  ASSIGN_OR_RETURN(result.mean, ReadVector("mean", backend.mean(), rank));
  ASSIGN_OR_RETURN(result.whitener, ReadMatrix("whitener", backend.whitener(), kAnyExtent, rank));
  const Index size = result.whitener.rows();
  ASSIGN_OR_RETURN(result.centre, ReadVector("centre", backend.centre(), size));
  ASSIGN_OR_RETURN(result.basis, ReadMatrix("basis", backend.basis(), size, size));
  ASSIGN_OR_RETURN(result.between, ReadVector("between", backend.between(), size));
  if (result.between.minCoeff() < 0) return Error(kInvalidModel, "a variance is negative");
  return result;
}

stored::Calibration ToStored(const Calibration& calibration, Method method) {
  const auto curve = [](const VectorD& values) {
    return ToTensor(values.cast<float>().transpose());
  };
  stored::Calibration result;
  result.set_method(std::string(NameOf(method)));
  *result.mutable_tenth() = curve(calibration.tenth);
  *result.mutable_hundredth() = curve(calibration.hundredth);
  *result.mutable_tail() = curve(calibration.tail);
  *result.mutable_slope() = curve(calibration.slope);
  *result.mutable_intercept() = curve(calibration.intercept);
  return result;
}

absl::StatusOr<Calibration> ReadCalibration(const stored::Model& model, Method method) {
  const auto found =
      std::ranges::find(model.calibrations(), NameOf(method), &stored::Calibration::method);
  if (found == model.calibrations().end()) {
    return Error(kInvalidModel, "the calibration for {} is missing", NameOf(method));
  }
  const auto curve = [](const stored::Tensor& tensor, Index size) -> absl::StatusOr<VectorD> {
    ASSIGN_OR_RETURN(const Vector values, ReadVector("a calibration", tensor, size));
    return VectorD(values.cast<double>());
  };
  Calibration result;
  ASSIGN_OR_RETURN(result.tenth, curve(found->tenth(), Calibration::kThresholdTerms));
  ASSIGN_OR_RETURN(result.hundredth, curve(found->hundredth(), Calibration::kThresholdTerms));
  ASSIGN_OR_RETURN(result.tail, curve(found->tail(), Calibration::kTailRates.size()));
  ASSIGN_OR_RETURN(result.slope, curve(found->slope(), Calibration::kScoreTerms));
  ASSIGN_OR_RETURN(result.intercept, curve(found->intercept(), Calibration::kScoreTerms));
  if (!std::ranges::is_sorted(result.tail)) {
    return Error(kInvalidModel, "a calibration's threshold falls as the rate gets stricter");
  }
  return result;
}

absl::StatusOr<Network> ReadDetector(const stored::Model& model) {
  Network network;
  Index inputs = Patches::Width(model.extractor().features().bands());
  for (const stored::Layer& layer : model.detector()) {
    ASSIGN_OR_RETURN(Matrix weights,
                     ReadMatrix("the detector", layer.weights(), inputs, kAnyExtent));
    inputs = weights.cols();
    ASSIGN_OR_RETURN(const Vector bias, ReadVector("the detector", layer.bias(), inputs));
    network.push_back({.weights = std::move(weights), .bias = bias});
  }
  if (inputs != 1) return Error(kInvalidModel, "the detector does not end in one output");
  return network;
}

absl::StatusOr<Model> ReadModel(const stored::Model& model) {
  RETURN_IF_ERROR(CheckName(kInvalidModel, "the name", model.name()));
  ASSIGN_OR_RETURN(Extractor extractor, ReadExtractor(model.extractor()));
  const Index rank = extractor.dimension();
  Model result{.name = model.name(), .extractor = std::move(extractor)};
  if (result.extractor.takes_audio()) {
    ASSIGN_OR_RETURN(result.detector, ReadDetector(model));
    const Index bands = result.extractor.mel().bands();
    auto& [mean, whitener] = result.usual_spectra;
    ASSIGN_OR_RETURN(mean, ReadVector("spectrum_mean", model.spectrum_mean(), bands));
    ASSIGN_OR_RETURN(
        whitener, ReadMatrix("spectrum_whitener", model.spectrum_whitener(), bands - 1, bands - 1));
  }
  if (!stored::Sex_IsValid(model.sex()) ||
      (model.sex() != stored::SEX_UNSPECIFIED && !result.extractor.has_pmc())) {
    return Error(kInvalidModel, "the sex is unknown, or set for an extractor that cannot tell it");
  }
  result.sex = static_cast<Sex>(model.sex());
  result.shortest_vector = model.shortest_vector();
  result.longest_vector = model.longest_vector();
  if (model.has_offset()) {
    ASSIGN_OR_RETURN(result.offset, ReadVector("the offset", model.offset(), rank));
  }
  ASSIGN_OR_RETURN(result.prior, ReadGaussian("the prior", model.prior(), rank));
  ASSIGN_OR_RETURN(result.clean, InContext("the prior", Density::Create(result.prior)));
  for (const stored::NoiseModel& noise : model.noise_models()) {
    ASSIGN_OR_RETURN(NoiseModel read, ReadNoiseModel(noise));
    RETURN_IF_ERROR(CheckFits(read, result.extractor.fingerprint, rank));
    result.noise_models.push_back(std::move(read));
  }
  ASSIGN_OR_RETURN(result.backend, InContext("the back end", ReadBackend(model.backend(), rank)));
  for (const auto& [calibration, method] :
       std::views::zip(result.calibrations, kMethodNames | std::views::values)) {
    ASSIGN_OR_RETURN(calibration, ReadCalibration(model, method));
  }
  return result;
}

absl::StatusOr<std::vector<std::filesystem::path>> ModelFiles(
    const std::filesystem::path& directory) {
  std::error_code cause;
  if (std::filesystem::is_regular_file(directory, cause)) return std::vector{directory};
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory, cause)) {
    if (entry.path().extension() == kModelExtension) files.push_back(entry.path());
  }
  if (files.empty()) {
    return Error(kFileError, "no *{} file in {}{}", kModelExtension, directory.string(),
                 cause ? ": " + cause.message() : "");
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::string SerializeModel(const Model& model) {
  stored::Model result;
  result.set_name(model.name);
  *result.mutable_extractor() = ToStored(model.extractor);
  for (const Layer& layer : model.detector) {
    stored::Layer& added = *result.add_detector();
    *added.mutable_weights() = ToTensor(layer.weights);
    *added.mutable_bias() = ToTensor(layer.bias);
  }
  if (!model.offset.isZero(0)) *result.mutable_offset() = ToTensor(model.offset.transpose());
  if (model.extractor.takes_audio()) {
    *result.mutable_spectrum_mean() = ToTensor(model.usual_spectra.mean.transpose());
    *result.mutable_spectrum_whitener() = ToTensor(model.usual_spectra.whitener);
  }
  result.set_sex(static_cast<stored::Sex>(model.sex));
  result.set_shortest_vector(model.shortest_vector);
  result.set_longest_vector(model.longest_vector);
  *result.mutable_prior() = ToStored(model.prior, Precision::kSingle);
  for (const NoiseModel& noise : model.noise_models) *result.add_noise_models() = ToStored(noise);
  *result.mutable_backend() = ToStored(model.backend);
  for (const auto& [calibration, method] :
       std::views::zip(model.calibrations, kMethodNames | std::views::values)) {
    *result.add_calibrations() = ToStored(calibration, method);
  }
  return Seal(kModelFile, result.SerializeAsString());
}

absl::StatusOr<Model> ParseModel(std::string_view file) {
  ASSIGN_OR_RETURN(const std::string_view payload, Unseal(kModelFile, file));
  stored::Model model;
  if (!model.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return Error(kInvalidModel, "the file's contents are not a model");
  }
  return ReadModel(model);
}

std::filesystem::path FileOfModel(const std::string& name, const std::filesystem::path& directory) {
  return directory / (name + std::string(kModelExtension));
}

absl::Status SaveModel(const Model& model, const std::filesystem::path& directory) {
  const std::string file = SerializeModel(model);
  RETURN_IF_ERROR(InContext("the data are too alike or too large for a sound model",
                            ParseModel(file).status()));
  return WriteFile(FileOfModel(model.name, directory), file);
}

absl::StatusOr<std::vector<Model>> LoadModels(const std::filesystem::path& directory) {
  ASSIGN_OR_RETURN(const std::vector<std::filesystem::path> files, ModelFiles(directory));
  std::vector<Model> models;
  for (const std::filesystem::path& path : files) {
    ASSIGN_OR_RETURN(const std::string file, ReadFile(path));
    ASSIGN_OR_RETURN(Model model, InContext(path.string(), ParseModel(file)));
    if (std::ranges::contains(models, model.name, &Model::name)) {
      return Error(kInvalidModel, "{}: another file has a model named {:?}", path.string(),
                   model.name);
    }
    models.push_back(std::move(model));
  }
  std::ranges::stable_sort(models, std::greater(), [](const Model& model) {
    return std::pair(model.sample_rate_hz(), model.extractor.has_pmc());
  });
  return models;
}

}  // namespace earmark
