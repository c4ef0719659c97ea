assay_layer(testing
  SOURCES expectations.cpp main.cpp support.cpp
  USES assay_builder assay_runtime doctest::doctest)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(assay_testing PRIVATE -O1)
target_compile_definitions(assay_testing PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
