// Does what shared/peer/kaldi.sh does to train: features, a UBM on up to 700,000 frames, five
// rounds of T on every recording, and their vectors. The rest of the model that it writes is
// borrowed or blank, so that model is good for timing alone.
//
//   earmark-bench-fit DATA_SET COMPONENTS RANK OUTPUT
#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/data/data_set.h"
#include "core/engine/engine.h"
#include "core/gmm/estimator.h"
#include "core/ivector/estimator.h"
#include "core/model/model_file.h"
#include "core/training/noise_learning.h"

namespace earmark {
namespace {

Gmm FitUbm(const std::vector<Matrix>& features, int components, const CepstrumOptions& cepstra) {
  constexpr Index kMostFrames = 700'000;
  const Matrix frames = Stack(features);
  return TrainGmm(frames.topRows(std::min(frames.rows(), kMostFrames)),
                  {.components = components, .aligned = cepstra.AlignedFeatures()});
}

std::string Fit(const std::vector<Utterance>& utterances, int components, int rank) {
  Model model = std::move(LoadModels(ShippedModelsDirectory()).value().front());
  const MelAnalyzer mel = model.extractor.mel();
  auto& [front_end, total_variability] = std::get<OwnExtractor>(model.extractor.kind);
  const UbmAdapter shipped = front_end.adapter();
  const std::vector<Matrix> features = ParallelMap(utterances.size(), [&](std::size_t i) {
    const Matrix power = VoicePower(mel, LoadAudio(utterances[i]).value());
    return shipped.cepstra().VoiceFeatures(power, LoudFrames(power));
  });

  const Gmm ubm = FitUbm(features, components, shipped.cepstra().options());
  const std::vector<CentredStatistics> statistics =
      ParallelMap(features.size(), [&](std::size_t i) { return CollectCentred(ubm, features[i]); });
  front_end = {{.mel = mel, .cepstra = shipped.cepstra()}, ubm, shipped.voices()};
  Matrix loadings = RandomLoadings(statistics.front(), rank, Random(0));
  for (int round = 0; round < 5; ++round)
    loadings = ImproveLoadings(loadings, SequenceOf(statistics));
  total_variability = {ByteMatrix(loadings), components};
  const Matrix vectors = Stack(ParallelMap(
      statistics.size(), [&](std::size_t i) { return total_variability.Extract(statistics[i]); }));

  model.noise_models.clear();
  model.offset = Vector::Zero(rank);
  model.prior = {.mean = VectorD::Zero(rank), .covariance = MatrixD::Identity(rank, rank)};
  model.backend = {.mean = vectors.colwise().mean(),
                   .whitener = Matrix::Identity(rank, rank),
                   .centre = Vector::Zero(rank),
                   .basis = Matrix::Identity(rank, rank),
                   .between = Vector::Ones(rank)};
  return SerializeModel(model);
}

}  // namespace
}  // namespace earmark

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::string model =
      earmark::Fit(earmark::ReadDataSet(argv[1]).value(), std::stoi(argv[2]), std::stoi(argv[3]));
  return earmark::WriteFile(argv[4], model).ok() ? 0 : 2;
}
