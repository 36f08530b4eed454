# earmark_library(<name> SOURCES <file>... [USES <target>...] [PRIVATE_USES <target>...])
# Declares the library of one folder as earmark::<name>. USES are those that its headers need.
function(earmark_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE_USES")
  add_library(earmark_${name} STATIC ${arg_SOURCES})
  add_library(earmark::${name} ALIAS earmark_${name})
  target_include_directories(earmark_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  target_link_libraries(earmark_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE_USES})
endfunction()
