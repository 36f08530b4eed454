include(CMakeFindDependencyMacro)
find_dependency(absl CONFIG)
find_dependency(Protobuf MODULE)  # Debian ships no CONFIG file for it.
find_dependency(gRPC CONFIG)
include("${CMAKE_CURRENT_LIST_DIR}/EarmarkTargets.cmake")
