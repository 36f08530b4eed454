add_executable(earmark-server flags.cc main.cc serve.cc)
target_link_libraries(earmark-server PRIVATE
  earmark::processor_check earmark::rpc earmark::service absl::strings CLI11::CLI11)
target_compile_definitions(earmark-server PRIVATE EARMARK_VERSION="${PROJECT_VERSION}")
# Flags are read once, so optimising CLI11 would only lengthen the build.
set_source_files_properties(flags.cc PROPERTIES COMPILE_OPTIONS -O0)
