add_subdirectory(audio)
add_subdirectory(base)
add_subdirectory(data)

earmark_test(numerics
  SOURCES features/features_test.cc gmm/gmm_test.cc ivector/ivector_test.cc
          math/math_test.cc noise/noise_test.cc scoring/scoring_test.cc
  USES earmark::ivector earmark::noise earmark::scoring earmark::test_support PkgConfig::Highway)

earmark_test(engine
  SOURCES cli/cli_test.cc cli/own_models_test.cc engine/engine_test.cc engine/many_trials_test.cc
          kaldi/kaldi_test.cc model/model_test.cc ../end_to_end/process.cc
  USES earmark::training earmark::test_support)
add_dependencies(engine_test earmark-model)
target_compile_definitions(engine_test PRIVATE
  EARMARK_MODEL_COMMAND="$<TARGET_FILE:earmark-model>"
  EARMARK_KALDI_SYSTEM="${CMAKE_CURRENT_SOURCE_DIR}/kaldi/system"
  EARMARK_MODELS="${PROJECT_SOURCE_DIR}/models")
add_subdirectory(evaluation)
add_subdirectory(identification)
