assay_layer(ops UNBATCHED
  SOURCES attributes.cpp block_scales.cpp bounds.cpp instantiate.cpp needs.cpp registry.cpp shared_checks.cpp
          site.cpp type_rows.cpp
          activation/activation.cpp
          control_flow/control_flow.cpp control_flow/variable.cpp
          conversion/block_scaled_cast.cpp conversion/cast.cpp conversion/rescale.cpp
          custom/custom.cpp
          data/data.cpp
          elementwise/arithmetic.cpp elementwise/bitwise.cpp elementwise/comparison.cpp
          elementwise/unary.cpp
          image/resize.cpp
          layout/layout.cpp
          reduction/reduction.cpp
          scatter_gather/scatter_gather.cpp
          shape/shape.cpp
          tensor/block_scaled_products.cpp tensor/convolution.cpp tensor/fft.cpp tensor/matmul.cpp tensor/pool.cpp
          tensor/window_checks.cpp
  USES assay_kernels
  PRECOMPILE <unsupported/Eigen/CXX11/Tensor>)
