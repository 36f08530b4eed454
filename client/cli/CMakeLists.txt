earmark_library(client_cli
  SOURCES arguments.cc commands.cc failure.cc files.cc inputs.cc report.cc streaming.cc transfer.cc
  USES earmark::client
  PRIVATE_USES earmark::load absl::strings CLI11::CLI11)
target_compile_definitions(earmark_client_cli PRIVATE EARMARK_VERSION="${PROJECT_VERSION}")
# Arguments are read once, so optimising CLI11 would only lengthen the build.
set_source_files_properties(arguments.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(earmark main.cc)
target_link_libraries(earmark PRIVATE earmark::client_cli earmark::processor_check)
