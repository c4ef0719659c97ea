target_sources(assay PRIVATE commands.cpp)
