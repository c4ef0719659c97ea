assay_layer(numeric SOURCES dtype.cpp isa.cpp maths.cpp precision.cpp HIDES ${SLEEF_LIBRARY})
target_include_directories(assay_numeric SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})

assay_tests(numeric SOURCES tests/formats_test.cpp)
