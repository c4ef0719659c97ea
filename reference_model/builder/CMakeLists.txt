assay_layer(builder SOURCES block_builder.cpp USES assay_core)
