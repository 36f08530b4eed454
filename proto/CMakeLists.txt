earmark_library(format_protos
  SOURCES earmark/format/v1/model.proto earmark/format/v1/recipe.proto earmark/v1/voiceprint.proto
  USES protobuf::libprotobuf)
protobuf_generate(TARGET earmark_format_protos IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(earmark_format_protos SYSTEM
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")

earmark_library(evaluation_protos
  SOURCES earmark/format/v1/evaluation.proto
  USES earmark::format_protos)
protobuf_generate(TARGET earmark_evaluation_protos IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}")

earmark_library(api_protos
  SOURCES earmark/v1/earmark.proto earmark/v1/trial.proto google/rpc/error_details.proto
          google/rpc/status.proto
  USES earmark::format_protos)
protobuf_generate(TARGET earmark_api_protos IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}")

# Apart from the messages, so that code which only reads and writes those needs no gRPC.
earmark_library(api_grpc
  SOURCES earmark/v1/earmark.proto
  USES earmark::api_protos gRPC::grpc++)
protobuf_generate(TARGET earmark_api_grpc IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}"
  LANGUAGE grpc GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
# The stubs only forward calls, and optimising their templates doubles the time to build them.
target_compile_options(earmark_api_grpc PRIVATE -Og)
