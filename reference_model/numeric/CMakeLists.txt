assay_layer(numeric
  SOURCES dtype.cpp estimates.cpp isa.cpp maths.cpp narrow_floats.cpp precision.cpp
  HIDES ${SLEEF_LIBRARY})
target_include_directories(assay_numeric SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})

# GCC's -O2 vectorises only the simplest loops.
set(ASSAY_VECTORISE
  "$<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize;-fvect-cost-model=dynamic;-funswitch-loops;-fversion-loops-for-strides>"
  CACHE INTERNAL "")
target_compile_options(assay_numeric PRIVATE "${ASSAY_VECTORISE}")
# Only estimates may fuse a multiply with an add: their last bits never reach a result.
set_source_files_properties(estimates.cpp PROPERTIES
  COMPILE_OPTIONS -ffp-contract=fast SKIP_UNITY_BUILD_INCLUSION ON)

assay_tests(numeric SOURCES tests/estimates_test.cpp tests/formats_test.cpp)
