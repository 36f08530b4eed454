#include "core/cli/train.h"

#include "core/training/train.h"

namespace earmark {

absl::Status RunTrain(const TrainArguments& arguments) {
  Recipe recipe = DefaultRecipe();
  if (std::filesystem::is_directory(arguments.speech_or_recipe)) {
    recipe.set_speech(std::filesystem::absolute(arguments.speech_or_recipe));
  } else {
    ASSIGN_OR_RETURN(recipe, ReadRecipe(arguments.speech_or_recipe));
  }
  if (!arguments.speech.empty()) recipe.set_speech(std::filesystem::absolute(arguments.speech));
  if (recipe.speech().empty())
    return Error(kInvalidRecipe, "the recipe names no speech; give a data set with --speech");
  if (arguments.seed) recipe.set_seed(*arguments.seed);
  return Train(recipe, arguments.data, arguments.output);
}

}  // namespace earmark
