# Every program links earmark::processor_check. The compiler can test for the standard levels only.
add_library(earmark_processor_check INTERFACE)
add_library(earmark::processor_check ALIAS earmark_processor_check)
if(EARMARK_ARCH MATCHES "^x86-64-v[234]$")
  add_library(earmark_processor_check_object OBJECT "${CMAKE_CURRENT_LIST_DIR}/processor_check.cc")
  target_compile_options(earmark_processor_check_object PRIVATE -march=x86-64)
  target_compile_definitions(earmark_processor_check_object PRIVATE EARMARK_ARCH="${EARMARK_ARCH}")
  target_sources(earmark_processor_check INTERFACE $<TARGET_OBJECTS:earmark_processor_check_object>)
endif()
