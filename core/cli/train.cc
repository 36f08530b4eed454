#include "core/cli/train.h"

#include "core/training/train.h"

namespace earmark {

absl::Status RunTrain(const TrainArguments& arguments) {
  ASSIGN_OR_RETURN(Recipe recipe, ReadRecipe(arguments.recipe));
  if (arguments.seed) recipe.set_seed(*arguments.seed);
  return Train(recipe, arguments.data, arguments.output);
}

}  // namespace earmark
