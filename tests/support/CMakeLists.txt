earmark_library(test_support
  SOURCES folders.cc voices.cc
  USES earmark::audio earmark::base GTest::gmock)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH beside_source)
set_source_files_properties(folders.cc PROPERTIES
  COMPILE_DEFINITIONS "EARMARK_SHARED_FOLDER=\"${beside_source}/shared\"")
