target_sources(assay_verif PRIVATE
  block_cast_cases.cpp cases.cpp composite_cases.cpp elementwise_cases.cpp generate.cpp
  graph_cases.cpp movement_cases.cpp mutations.cpp one_operator.cpp shape_cases.cpp
  stateful_cases.cpp sum_cases.cpp window_cases.cpp)
