assay_layer(ops
  SOURCES attributes.cpp bounds.cpp instantiate.cpp needs.cpp registry.cpp shared_checks.cpp
          site.cpp
          activation/activation.cpp
          control_flow/control_flow.cpp control_flow/variable.cpp
          conversion/cast.cpp conversion/rescale.cpp
          custom/custom.cpp
          data/data.cpp
          elementwise/arithmetic.cpp elementwise/bitwise.cpp elementwise/comparison.cpp
          elementwise/unary.cpp
          image/resize.cpp
          layout/layout.cpp
          reduction/reduction.cpp
          scatter_gather/scatter_gather.cpp
          tensor/convolution.cpp tensor/fft.cpp tensor/matmul.cpp tensor/pool.cpp
          tensor/window_checks.cpp
  USES assay_kernels
  PRECOMPILE <unsupported/Eigen/CXX11/Tensor>)
