// A model that loads must be safe to serve with. Its noise models are read as an uploaded one is.
#include <utility>

#include "core/model/model_file.h"
#include "core/model/noise_file.h"
#include "tests/fuzz/small_model.h"
#include "tests/fuzz/target.h"

namespace earmark::fuzz {
namespace {

absl::Status Run(std::string_view contents) {
  Require(!ParseModel(contents).ok());
  ASSIGN_OR_RETURN(Model model, ParseModel(ModelFile(contents)));
  for (const NoiseModel& noise : model.noise_models) {
    Require(ParseNoiseModel(SerializeNoiseModel(noise)).ok());
  }
  const Engine engine = EngineOf(std::move(model));
  ASSIGN_OR_RETURN(const v1::Voiceprint voiceprint, engine.Extract(ShortRecording()));
  return VerifyEveryWay(engine, voiceprint, voiceprint);
}

}  // namespace

Target MakeTarget() {
  return {.seeds = {SmallModel().SerializeAsString()},
          .run = Run,
          .prototype = &format::v1::Model::default_instance()};
}

}  // namespace earmark::fuzz
