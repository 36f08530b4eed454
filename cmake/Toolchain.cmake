if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Earmark needs GCC 16 or later; this is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # clang-tidy cannot read GCC's module flags.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Install.cmake copies GCC 16's run-time libraries there, since the loader may know only Debian's.
set(CMAKE_BUILD_RPATH "${PROJECT_BINARY_DIR}")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The hot loops are vectorised explicitly, so -O3 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

# Eigen aligns its storage by instruction set, so every target must share one.
set(EARMARK_ARCH x86-64-v3 CACHE STRING "The -march that every target is built for")
add_compile_options(-march=${EARMARK_ARCH} -fno-math-errno)

# -Wno-cpp: Debian's Abseil includes <ciso646>, which warns even as a system header.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-cpp)
