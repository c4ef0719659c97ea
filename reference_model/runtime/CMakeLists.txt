assay_layer(runtime
  SOURCES analysis.cpp arena.cpp plan.cpp planning.cpp session.cpp shapes.cpp tabulation.cpp
          target.cpp tensor_checks.cpp variables.cpp wiring.cpp
  USES assay_ops)
