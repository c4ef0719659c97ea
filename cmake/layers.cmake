# assay_layer(NAME SOURCES file... [USES target...] [HIDES target...])
# One static library per layer. USES reaches the layer's users; HIDES does not.
function(assay_layer name)
  cmake_parse_arguments(LAYER "" "" "SOURCES;USES;HIDES" ${ARGN})
  add_library(assay_${name} STATIC ${LAYER_SOURCES})
  target_include_directories(assay_${name} PUBLIC ${PROJECT_SOURCE_DIR}/reference_model
                                                  ${PROJECT_SOURCE_DIR})
  target_link_libraries(assay_${name} PUBLIC ${LAYER_USES} PRIVATE ${LAYER_HIDES})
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
  add_test(NAME ${name} COMMAND test_${name})
endfunction()
