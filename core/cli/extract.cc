#include "core/cli/extract.h"

#include <cstdio>
#include <print>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/data/vector_file.h"
#include "core/engine/side.h"
#include "core/engine/trial_list.h"

namespace earmark {

absl::Status RunExtract(const ExtractArguments& arguments) {
  RETURN_IF_ERROR(CheckVectorFileName(arguments.output));
  if (std::error_code absent;
      arguments.output.stem() == "vectors" &&
      std::filesystem::equivalent(std::filesystem::absolute(arguments.output).parent_path(),
                                  arguments.directory, absent)) {
    return Error(kInvalidOption,
                 "--output would turn the recordings' folder into a data set of vectors; choose "
                 "another folder");
  }
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(arguments.directory));
  ASSIGN_OR_RETURN(const Engine engine, Engine::Load(arguments.models));
  ASSIGN_OR_RETURN(const Model* model, engine.ChooseModel([](const Model&) { return true; },
                                                          {.model = arguments.model}));

  Progress progress("Extracting", utterances.size());
  std::vector<NamedVector> vectors;
  for (auto& made :
       ParallelMap(utterances.size(), [&](std::size_t i) -> absl::StatusOr<NamedVector> {
         progress.Step();
         ASSIGN_OR_RETURN(const Side side, Open(engine, utterances[i], model->name));
         RETURN_IF_ERROR(InContext(utterances[i].id,
                                   engine.ChooseModel(side, {.model = model->name}).status()));
         const Vector raw = side.Observe(*model, /*pmc=*/false).front().raw;
         return NamedVector{.id = utterances[i].id, .values = {raw.begin(), raw.end()}};
       })) {
    if (made.ok()) {
      vectors.push_back(*std::move(made));
    } else {
      std::println(stderr, "left out: {}", MessageOf(made.status()));
    }
  }
  std::println(stderr, "{} vectors of {} recordings", vectors.size(), utterances.size());
  return WriteVectors(arguments.output, vectors);
}

}  // namespace earmark
