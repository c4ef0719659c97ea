find_package(Threads REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 2 REQUIRED)

find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_library(FLATBUFFERS_LIBRARY flatbuffers REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)

# Only Highway's headers are used: its shared library calibrates a timer whenever it is loaded.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

find_path(SLEEF_INCLUDE_DIR sleef.h REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

if(ASSAY_PYTHON)
  find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
  # It comes from pip, as NumPy 2 needs a newer one than Debian 12 has.
  set(PYBIND11_NOPYTHON ON)
  find_package(pybind11 3 CONFIG REQUIRED HINTS ${Python3_SITELIB}/pybind11/share/cmake)
elseif(ASSAY_TESTS)
  find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
endif()

if(ASSAY_TESTS)
  find_package(doctest 2.4 REQUIRED)
  find_library(MPFR_LIBRARY mpfr REQUIRED)
endif()
