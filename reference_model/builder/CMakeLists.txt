find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

assay_layer(builder
  SOURCES attribute_arguments.cpp builder.cpp control_flow.cpp digest.cpp hash.cpp
          inference.cpp literals.cpp operator_call.cpp row_choice.cpp values.cpp working_graph.cpp
          composites/blending.cpp composites/joining.cpp composites/layouts.cpp
          composites/padding.cpp composites/shapes.cpp composites/steps.cpp
          composites/subtensors.cpp composites/table.cpp
  USES assay_runtime)
target_include_directories(assay_builder SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# Only the hash loops over many bytes, and -O2 would take half as long again to build the rest.
target_compile_options(assay_builder PRIVATE -O1)
set_source_files_properties(digest.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

assay_tests(builder SOURCES tests/builder_test.cpp tests/hash_test.cpp USES assay_io)
