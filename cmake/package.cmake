# What `cmake --install` gives find_package(assay): libassay.so and its headers.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
# assay::headers serves libraries of CUSTOM operators, which link to nothing.
add_library(assay_headers INTERFACE)
set_target_properties(assay_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS assay_library assay_headers EXPORT assay INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT assay NAMESPACE assay:: FILE assay-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(assay-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/assay-config-version.cmake DESTINATION ${package_folder})

install(CODE "set(source \"${PROJECT_SOURCE_DIR}/reference_model\")
              set(staging \"${PROJECT_BINARY_DIR}/include\")")
install(SCRIPT cmake/public_headers.cmake)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/assay TYPE INCLUDE)
install(FILES reference_model/api/assay_pkg.sv DESTINATION ${CMAKE_INSTALL_DATADIR}/assay)
