assay_layer(core
  SOURCES context.cpp conversion.cpp diagnostic.cpp graph.cpp packing.cpp shape.cpp tensor.cpp thread_pool.cpp
  USES assay_numeric fmt::fmt Threads::Threads)

# GCC's -O2 vectorises only the simplest loops.
set(ASSAY_VECTORISE
  "$<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize;-fvect-cost-model=dynamic;-funswitch-loops;-fversion-loops-for-strides>"
  CACHE INTERNAL "")
target_compile_options(assay_core PRIVATE "${ASSAY_VECTORISE}")

assay_tests(core SOURCES tests/core_test.cpp)
