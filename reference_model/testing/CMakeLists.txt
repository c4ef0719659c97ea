assay_layer(testing
  SOURCES expectations.cpp graphs.cpp main.cpp support.cpp
  USES assay_runtime doctest::doctest)
target_compile_options(assay_testing PRIVATE -O1)
target_compile_definitions(assay_testing PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
