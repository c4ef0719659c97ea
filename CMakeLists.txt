cmake_minimum_required(VERSION 3.22)

# -O3 would double the build time. The loops that matter get what they need of it below.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Compiler flags for release builds")

project(assay VERSION 0.1.0 DESCRIPTION "A reference interpreter for TOSA" LANGUAGES CXX)

option(ASSAY_TESTS "Build the tests" ON)
option(ASSAY_PYTHON "Build the Python package" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The layers also go into shared libraries, which export only what the public headers declare.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# With these settings, every checkout and pip's builds share one cache.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_SLOPPINESS=pch_defines,time_macros ccache)
endif()

# A fused multiply-add would change results. The other two flags only let loops vectorise.
add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
enable_testing()

add_subdirectory(schema)
add_subdirectory(reference_model)
add_subdirectory(verif)
add_subdirectory(cli)
if(ASSAY_PYTHON)
  add_subdirectory(python)
endif()

include(cmake/package.cmake)
