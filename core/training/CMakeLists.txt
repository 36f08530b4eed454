earmark_library(training
  SOURCES augment.cc background.cc calibrate.cc corpus.cc detector.cc extractor.cc noise_learning.cc
          recipe.cc sounds.cc synthetic.cc train.cc views.cc
  USES earmark::data earmark::engine
  PRIVATE_USES absl::strings)
