assay_layer(verif
  SOURCES data/random.cpp descriptor/descriptor.cpp
  USES assay_io
  HIDES nlohmann_json::nlohmann_json)

assay_tests(verif SOURCES tests/descriptor_test.cpp USES assay_verif)
