add_subdirectory(numeric)
add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(ops)
add_subdirectory(runtime)
add_subdirectory(io)
add_subdirectory(builder)
add_subdirectory(api)

if(ASSAY_TESTS)
  add_subdirectory(testing)
endif()

# Operators and the runtime share a program, so that its last tests can tell whether the others
# reached every type row and every rule.
assay_tests(operators
  SOURCES ops/tests/block_scaled_test.cpp ops/tests/draft_tensor_test.cpp ops/tests/int64_test.cpp
          ops/tests/shape_test.cpp
          ops/tests/control_flow_test.cpp ops/tests/conversion_test.cpp ops/tests/coverage_test.cpp
          ops/tests/elementwise_test.cpp ops/tests/maths_test.cpp ops/tests/movement_test.cpp
          ops/tests/reduction_test.cpp ops/tests/tensor_test.cpp
          runtime/tests/session_test.cpp runtime/tests/validation_test.cpp
  USES assay_schema ${MPFR_LIBRARY})
