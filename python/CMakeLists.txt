file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
Python3_add_library(assay_python MODULE WITH_SOABI ${bindings})
target_link_libraries(assay_python PRIVATE assay_cli pybind11::headers)
target_compile_options(assay_python PRIVATE -Os)
target_link_options(assay_python PRIVATE LINKER:--exclude-libs,ALL)
assay_precompile(assay_python <pybind11/numpy.h> <pybind11/stl.h> <pybind11/stl/filesystem.h>)

# In the build tree, PYTHONPATH=build/python finds a package that links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tosa_assay)
set_target_properties(assay_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package}/bin)
file(GLOB modules CONFIGURE_DEPENDS tosa_assay/*.py)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

# The other programs are left out, as tosa-tools installs their names.
set(programs assay infer_shapes)
foreach(program ${programs})
  file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program} ${package}/bin/${program} SYMBOLIC)
endforeach()

# A wheel carries every shared library that it needs, but for those that each Linux system has.
if(SKBUILD)
  set_target_properties(assay_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS assay_python ${programs} RUNTIME_DEPENDENCY_SET libraries
          LIBRARY DESTINATION tosa_assay COMPONENT python
          RUNTIME DESTINATION tosa_assay/bin COMPONENT python)
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION tosa_assay/lib COMPONENT python
          PRE_EXCLUDE_REGEXES [[^(ld-linux|lib(c|dl|gcc_s|m|pthread|stdc\+\+|z)\.so)]])
  install(FILES _tosa_assay_launcher.py DESTINATION . COMPONENT python)
endif()

if(ASSAY_TESTS)
  add_test(NAME python COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider python/tests
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};ASSAY_BUILD=${PROJECT_BINARY_DIR}")
endif()
