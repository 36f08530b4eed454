cmake_minimum_required(VERSION 4.4)
project(Earmark VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Speaker verification that holds in noise")

include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/ProcessorCheck.cmake)

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(client)
include(cmake/Install.cmake)

option(EARMARK_BUILD_TESTS "Build the tests and benchmarks" ON)
if(EARMARK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
