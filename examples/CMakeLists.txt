# The C and C++ examples, as a project of their own that uses an installed Assay:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build-examples && ctest --test-dir build-examples
cmake_minimum_required(VERSION 3.22)
project(assay_examples LANGUAGES C CXX)
find_package(assay 0.1 REQUIRED)
enable_testing()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} c/*.c cpp/*.cpp)
foreach(source ${sources})
  string(REGEX REPLACE "(.*)/(.*)\\..*" "\\2_\\1" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE assay::assay)
  add_test(NAME ${name} COMMAND ${name} ${PROJECT_SOURCE_DIR}/stripes)
endforeach()

add_library(offset MODULE custom/offset.c)
target_link_libraries(offset PRIVATE assay::headers)
