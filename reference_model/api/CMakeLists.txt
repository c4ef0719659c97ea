assay_layer(api
  SOURCES c_types.cpp check.cpp custom_library.cpp elements.cpp failure.cpp model.cpp
          recent_models.cpp session_pool.cpp shape_ports.cpp
  USES assay_builder assay_io assay_runtime
  HIDES ${CMAKE_DL_LIBS})
target_include_directories(assay_api PUBLIC ../include)

# libassay.so. The layers that public headers declare go in whole, and are all that it exports.
set(public_layers assay_api assay_builder assay_core assay_numeric)
add_library(assay_library SHARED c_api.cpp)
target_compile_definitions(assay_library PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_library PRIVATE assay_api)
foreach(layer ${public_layers})
  target_sources(assay_library PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
foreach(target assay_library ${public_layers})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
endforeach()
target_link_options(assay_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-Bsymbolic-functions)
# Clang leaves a sanitizer's own symbols for the program to define.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES -fsanitize)
  target_link_options(assay_library PRIVATE LINKER:-z,defs)
endif()
set_target_properties(assay_library PROPERTIES
  OUTPUT_NAME assay
  EXPORT_NAME assay
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_features(assay_library INTERFACE cxx_std_20)
