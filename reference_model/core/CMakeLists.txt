assay_layer(core
  SOURCES context.cpp diagnostic.cpp graph.cpp packing.cpp shape.cpp tensor.cpp thread_pool.cpp
  USES assay_numeric fmt::fmt Threads::Threads)

assay_tests(core SOURCES tests/core_test.cpp)
