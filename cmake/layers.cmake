# Most of a clean build goes on parsing headers and instantiating their templates again and again.
# So sources are compiled in batches, and targets with many compilations precompile their headers.
function(assay_precompile target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(batched ${target} UNITY_BUILD)
  list(LENGTH sources count)
  if(count GREATER 21 OR (count GREATER 3 AND NOT batched))
    target_precompile_headers(${target} PRIVATE
      <algorithm> <cmath> <filesystem> <functional> <map> <memory> <optional> <random> <set> <span>
      <string> <thread> <unordered_map> <variant> <vector> <fmt/format.h> ${ARGN})
  endif()
endfunction()

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 7)
endif()

# assay_layer(NAME [UNBATCHED] SOURCES file... [USES target...] [HIDES target...] [PRECOMPILE header...])
# One static library per layer. USES reaches the layer's users; HIDES does not. UNBATCHED is for
# loops whose speed should not depend on what else the compiler sees.
function(assay_layer name)
  cmake_parse_arguments(LAYER "UNBATCHED" "" "SOURCES;USES;HIDES;PRECOMPILE" ${ARGN})
  add_library(assay_${name} STATIC ${LAYER_SOURCES})
  target_include_directories(assay_${name} PUBLIC ${PROJECT_SOURCE_DIR}/reference_model
                                                  ${PROJECT_SOURCE_DIR})
  target_link_libraries(assay_${name} PUBLIC ${LAYER_USES} PRIVATE ${LAYER_HIDES})
  if(LAYER_UNBATCHED AND CMAKE_UNITY_BUILD_BATCH_SIZE)
    set_target_properties(assay_${name} PROPERTIES UNITY_BUILD OFF)
  endif()
  assay_precompile(assay_${name} ${LAYER_PRECOMPILE})
endfunction()

# assay_tests(NAME SOURCES file... [USES target...])
# One doctest program per layer.
function(assay_tests name)
  if(NOT ASSAY_TESTS)
    return()
  endif()
  cmake_parse_arguments(TESTS "" "" "SOURCES;USES" ${ARGN})
  add_executable(test_${name} ${TESTS_SOURCES})
  target_link_libraries(test_${name} PRIVATE assay_testing ${TESTS_USES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # Optimising test bodies costs more build time than it saves in running them.
  target_compile_options(test_${name} PRIVATE -O0)
  assay_precompile(test_${name} <doctest/doctest.h>)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()
