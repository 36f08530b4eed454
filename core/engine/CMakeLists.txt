earmark_library(engine
  SOURCES embedding.cc engine.cc side.cc speech.cc trial.cc trial_list.cc voiceprints.cc
  USES earmark::audio earmark::data earmark::model)

# The build tree has the layout of an installed one, so programs find the models the same way.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/earmark")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/models" "${PROJECT_BINARY_DIR}/share/earmark/models" SYMBOLIC)
