target_sources(assay PRIVATE commands.cpp golden.cpp suite.cpp verify.cpp)
