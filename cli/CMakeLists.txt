assay_layer(cli
  SOURCES guard.cpp json.cpp reports.cpp tensor_files.cpp
  USES assay_api assay_verif)
target_compile_definitions(assay_cli PUBLIC ASSAY_VERSION="${PROJECT_VERSION}")
target_compile_options(assay_cli PRIVATE -Os)

add_executable(assay
  assay.cpp options.cpp commands/check.cpp commands/convert.cpp commands/inspect.cpp
  commands/model.cpp commands/ops.cpp commands/recorder.cpp commands/run.cpp commands/samples.cpp)
add_subdirectory(verification)
target_link_libraries(assay PRIVATE assay_cli CLI11::CLI11 nlohmann_json::nlohmann_json)
assay_precompile(assay <CLI/CLI.hpp> <nlohmann/json.hpp>)

add_executable(tosa_reference_model tosa_reference_model.cpp)
target_link_libraries(tosa_reference_model PRIVATE assay_cli CLI11::CLI11)

add_executable(tosa_verify verification/tosa_verify.cpp)
target_link_libraries(tosa_verify PRIVATE assay_cli CLI11::CLI11)

add_executable(infer_shapes infer_shapes.cpp)
target_link_libraries(infer_shapes PRIVATE assay_cli)

# The programs only parse, call and print. Optimising that hard would double their build time.
foreach(program assay infer_shapes tosa_reference_model tosa_verify)
  target_compile_options(${program} PRIVATE -Os)
endforeach()

install(TARGETS assay infer_shapes tosa_reference_model tosa_verify)

if(ASSAY_TESTS)
  add_test(NAME cli COMMAND Python3::Interpreter -B -m unittest discover -s cli/tests
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(cli PROPERTIES ENVIRONMENT ASSAY_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
