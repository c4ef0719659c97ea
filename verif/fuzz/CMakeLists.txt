assay_layer(fuzz SOURCES targets.cpp USES assay_verif)
target_compile_options(assay_fuzz PRIVATE -O1)

# Only Clang links it, but every build keeps it compiling.
add_library(assay_fuzzer OBJECT fuzzer.cpp)
target_link_libraries(assay_fuzzer PUBLIC assay_fuzz)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES fuzzer-no-link)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE assay_fuzzer)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

assay_tests(fuzz SOURCES tests/damage_test.cpp USES assay_fuzz)
