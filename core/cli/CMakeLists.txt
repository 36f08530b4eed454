earmark_library(model_cli
  SOURCES command_line.cc evaluate.cc extract.cc identify.cc info.cc learn_noise.cc mix.cc
          own_models.cc papers.cc score.cc scoring.cc train.cc
  USES earmark::evaluation earmark::identification earmark::papers earmark::training
  PRIVATE_USES CLI11::CLI11)
# Optimising the parser's templates takes long and gains nothing.
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS EARMARK_VERSION="${PROJECT_VERSION}")

add_executable(earmark-model main.cc)
target_link_libraries(earmark-model PRIVATE earmark::model_cli earmark::processor_check)
