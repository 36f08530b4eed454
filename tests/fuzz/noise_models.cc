// A noise model that is read must be safe to compensate with.
#include <memory>
#include <utility>

#include "core/model/noise_file.h"
#include "tests/fuzz/small_model.h"
#include "tests/fuzz/target.h"

namespace earmark::fuzz {
namespace {

absl::Status Run(std::string_view contents) {
  static const v1::Voiceprint voiceprint = SmallEngine().Extract(ShortRecording()).value();
  ASSIGN_OR_RETURN(NoiseModel read, ParseNoiseModel(NoiseFile(contents)));
  const auto noise = std::make_shared<const NoiseModel>(std::move(read));
  return VerifyEveryWay(
      SmallEngine(), voiceprint, voiceprint,
      {.iterations = kMaxIterations, .noise_model = noise->name, .added_noise_models = {noise}});
}

}  // namespace

Target MakeTarget() {
  return {.seeds = {SmallModel().noise_models(0).SerializeAsString()},
          .run = Run,
          .prototype = &format::v1::NoiseModel::default_instance()};
}

}  // namespace earmark::fuzz
