set(mlir_sources
  mlir/attributes.cpp mlir/constants.cpp mlir/dialect.cpp mlir/locations.cpp mlir/module.cpp
  mlir/numbers.cpp mlir/order.cpp mlir/parser.cpp mlir/reader.cpp mlir/scope.cpp mlir/syntax.cpp
  mlir/types.cpp mlir/writer.cpp)
assay_layer(io
  SOURCES array.cpp attribute_tables.cpp files.cpp formats.cpp json_file.cpp npy.cpp npz.cpp
          scanner.cpp tosa_reader.cpp tosa_writer.cpp ${mlir_sources}
  USES assay_core
  HIDES assay_schema ${FLATBUFFERS_LIBRARY} ${MINIZIP_LIBRARY})

assay_tests(io
  SOURCES tests/arrays_test.cpp tests/conversion_test.cpp tests/mlir_test.cpp tests/tosa_file_test.cpp
  USES assay_io assay_schema)
