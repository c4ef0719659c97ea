target_sources(assay_verif PRIVATE
  cases.cpp elementwise_cases.cpp generate.cpp graph_cases.cpp movement_cases.cpp mutations.cpp
  stateful_cases.cpp sum_cases.cpp window_cases.cpp)
