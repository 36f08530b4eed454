earmark_library(format_protos
  SOURCES earmark/v1/voiceprint.proto
  USES protobuf::libprotobuf)
protobuf_generate(TARGET earmark_format_protos IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(earmark_format_protos SYSTEM
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
