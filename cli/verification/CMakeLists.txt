target_sources(assay PRIVATE commands.cpp compare.cpp golden.cpp suite.cpp verify.cpp)
