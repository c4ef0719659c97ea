assay_layer(verif
  SOURCES accuracy/judge.cpp accuracy/oracle.cpp accuracy/precise.cpp
          catalogue/catalogue.cpp catalogue/graph_faults.cpp catalogue/operator_faults.cpp
          compare/bench.cpp compare/cause.cpp compare/compare.cpp compare/crop.cpp
          compare/crop_rules.cpp compare/cut.cpp compare/drift.cpp compare/dump.cpp compare/group.cpp
          compare/ledger.cpp compare/locate.cpp compare/mismatch.cpp compare/operands.cpp
          compare/pattern.cpp compare/pattern_places.cpp compare/shrink.cpp compare/survey.cpp
          compare/trace.cpp
          data/dot_product_sets.cpp data/source.cpp data/special_values.cpp
          descriptor/descriptor.cpp descriptor/json_fields.cpp descriptor/test_case.cpp
          descriptor/write_test.cpp
          explain/casts.cpp explain/elementwise.cpp explain/explain.cpp explain/movement.cpp
          explain/resize.cpp explain/sums.cpp explain/text.cpp explain/worksheet.cpp
          report/charts.cpp report/comparison_page.cpp report/markup.cpp report/results.cpp
          report/results_json.cpp report/suite_page.cpp report/words.cpp
          suite/examiner.cpp suite/flushed_inputs.cpp suite/implementation.cpp suite/process.cpp
          suite/reports.cpp suite/suite.cpp suite/vendor.cpp
  USES assay_builder assay_io assay_runtime nlohmann_json::nlohmann_json
  PRECOMPILE <nlohmann/json.hpp>)

add_subdirectory(generate)

# Little of this layer loops over elements, and -O2 would take half as long again to build it.
target_compile_options(assay_verif PRIVATE -O1)

if(ASSAY_TESTS)
  add_subdirectory(fuzz)
endif()

assay_tests(verif SOURCES tests/accuracy_test.cpp tests/data_test.cpp tests/descriptor_test.cpp tests/suite_test.cpp
  USES assay_verif)
assay_tests(compare SOURCES tests/compare_test.cpp tests/explain_test.cpp tests/generated.cpp
          tests/pattern_test.cpp tests/vendors_test.cpp
  USES assay_verif)
