earmark_library(training
  SOURCES adapt.cc augment.cc background.cc calibrate.cc corpus.cc coverage.cc detector.cc
          extractor.cc import_kaldi.cc labelled_trials.cc noise_learning.cc recipe.cc sounds.cc
          synthetic.cc train.cc vector_model.cc views.cc work_folder.cc
  USES earmark::data earmark::engine
  PRIVATE_USES absl::strings)
set_source_files_properties(work_folder.cc PROPERTIES
  COMPILE_DEFINITIONS EARMARK_VERSION="${PROJECT_VERSION}")

set(recipe_file ${PROJECT_SOURCE_DIR}/models/recipes/default.txtpb)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipe_file})
file(READ ${recipe_file} recipe)
file(CONFIGURE OUTPUT default_recipe.h
  CONTENT [[inline constexpr const char* kDefaultRecipe = R"(@recipe@)";]] @ONLY)
target_include_directories(earmark_training SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
