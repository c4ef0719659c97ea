set(generated ${CMAKE_CURRENT_BINARY_DIR}/tosa_generated.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${FLATC} --cpp --scoped-enums --reflect-names --no-warnings
          -o ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/tosa.fbs
  DEPENDS tosa.fbs
  VERBATIM)
add_library(assay_schema INTERFACE ${generated})
target_include_directories(assay_schema SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}
                                                         ${FLATBUFFERS_INCLUDE_DIR})

# JSON graphs are parsed against the schema itself, so the programs carry its text.
file(READ tosa.fbs schema_text)
file(CONFIGURE OUTPUT tosa_schema_text.h @ONLY
  CONTENT "#pragma once\nconstexpr const char* tosa_schema_text = R\"fbs(@schema_text@)fbs\";\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tosa.fbs)
