assay_layer(core
  SOURCES context.cpp conversion.cpp diagnostic.cpp graph.cpp packing.cpp shape.cpp tensor.cpp thread_pool.cpp
  USES assay_numeric fmt::fmt Threads::Threads)
target_compile_options(assay_core PRIVATE "${ASSAY_VECTORISE}")

assay_tests(core SOURCES tests/core_test.cpp)
