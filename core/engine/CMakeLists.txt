earmark_library(engine
  SOURCES batch.cc decoded.cc embedding.cc engine.cc gallery.cc one_voice.cc shelf.cc side.cc
          speech.cc stream.cc trial.cc trial_list.cc voiceprints.cc
  USES earmark::audio earmark::data earmark::model)

# The build tree has the layout of an installed one, so programs find the models the same way.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/earmark")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/models" "${PROJECT_BINARY_DIR}/share/earmark/models" SYMBOLIC)
