set(simd_sources simd/rescale.cpp simd/sums.cpp)
assay_layer(kernels UNBATCHED
  SOURCES broadcast.cpp checks.cpp convert.cpp fft.cpp fold.cpp in_double.cpp resample.cpp
          strided_copy.cpp ${simd_sources} tuned/depthwise.cpp tuned/finisher.cpp tuned/lookup.cpp tuned/operands.cpp
          tuned/panels.cpp tuned/patches.cpp tuned/product.cpp tuned/rescaler.cpp tuned/winograd.cpp
  USES assay_core Eigen3::Eigen)
target_include_directories(assay_kernels SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})

# Operators instantiate these kernels, hence PUBLIC.
target_compile_options(assay_kernels PUBLIC "${ASSAY_VECTORISE}")

# Highway compiles exactly the targets that numeric/isa.h names. It distrusts its portable one on
# GCC before 12.3, whose type-based alias analysis miscompiles it; so that analysis is off.
set(highway_definitions
  HWY_WANT_AVX3_DL HWY_COMPILE_ALL_ATTAINABLE HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3_DL|HWY_AVX2|HWY_NEON|HWY_EMU128))")
set_source_files_properties(${simd_sources} PROPERTIES
  COMPILE_DEFINITIONS "${highway_definitions}"
  COMPILE_OPTIONS -fno-strict-aliasing
  SKIP_PRECOMPILE_HEADERS ON
  SKIP_UNITY_BUILD_INCLUSION ON)

assay_tests(kernels SOURCES tests/draft_tuned_test.cpp tests/tabulation_test.cpp tests/tuned_test.cpp)
