add_compile_definitions(EARMARK_MODELS="${PROJECT_SOURCE_DIR}/models")
add_compile_options(-O0)

earmark_library(fuzz_support
  SOURCES mutator.cc target.cc
  USES earmark::test_support protobuf::libprotobuf)
earmark_library(small_model
  SOURCES small_model.cc
  USES earmark::engine earmark::fuzz_support)
earmark_library(fuzz_protos
  SOURCES session.proto
  USES earmark::api_protos)
protobuf_generate(TARGET earmark_fuzz_protos
  IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/proto")
target_include_directories(earmark_fuzz_protos SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
add_library(earmark_fuzz_entry OBJECT libfuzzer.cc)
target_link_libraries(earmark_fuzz_entry PUBLIC earmark::fuzz_support)
add_library(earmark_fuzz_seeds OBJECT seeds_test.cc)
target_link_libraries(earmark_fuzz_seeds PUBLIC earmark::test_support GTest::gtest_main)

# Every build tests a fuzzer's seeds; one with libFuzzer also makes the program fuzz_<name>.
function(earmark_fuzzer name)
  add_library(earmark_fuzz_${name} OBJECT ${name}.cc)
  target_link_libraries(earmark_fuzz_${name} PUBLIC earmark::fuzz_support ${ARGN})
  add_executable(${name}_seeds_test)
  target_link_libraries(${name}_seeds_test PRIVATE earmark_fuzz_${name} earmark_fuzz_seeds)
  add_test(NAME Fuzzer.StartsFromSoundSeeds/${name} COMMAND ${name}_seeds_test)
  if(EARMARK_FUZZING)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE earmark_fuzz_${name} earmark_fuzz_entry -fsanitize=fuzzer)
  endif()
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
earmark_fuzzer(audio)
earmark_fuzzer(foreign_files earmark::data earmark::kaldi)
target_compile_definitions(earmark_fuzz_foreign_files PRIVATE
  EARMARK_KALDI_SYSTEM="${PROJECT_SOURCE_DIR}/tests/core/kaldi/system")
earmark_fuzzer(lists earmark::data)
earmark_fuzzer(models earmark::small_model)
earmark_fuzzer(noise_models earmark::small_model)
earmark_fuzzer(requests earmark::fuzz_protos earmark::service earmark::small_model)
earmark_fuzzer(settings earmark::auth earmark::client_cli earmark::training)
earmark_fuzzer(voiceprints earmark::small_model)

# Only code that reads input reports its coverage. Arithmetic would be slowed and teach nothing.
if(EARMARK_FUZZING)
  foreach(reader IN ITEMS audio auth client_cli data engine kaldi model noise_catalog service)
    target_compile_options(earmark_${reader} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
