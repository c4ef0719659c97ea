assay_layer(io
  SOURCES array.cpp attribute_tables.cpp files.cpp formats.cpp npy.cpp tosa_reader.cpp tosa_writer.cpp
  USES assay_core
  HIDES assay_schema)

assay_tests(io SOURCES tests/arrays_test.cpp tests/tosa_file_test.cpp USES assay_io assay_schema)
