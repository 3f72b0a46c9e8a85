# What `cmake --install` and CPack deliver: the apps, the decks, the manual and the CMake package.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Kernos)

# Libraries from modules, Spack or conda must still be found after the install.
set_target_properties(kernos-lbm kernos-diffusion kernos-pairs kernos-bench kernos_c PROPERTIES
                      INSTALL_RPATH_USE_LINK_PATH ON
                      INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}/kernos;$ORIGIN/kernos")
kernos_install_chemfiles(${CMAKE_INSTALL_LIBDIR}/kernos)
set(installed_chemfiles ${CHEMFILES_LIBRARY})
if(chemfiles_comes_along)
  set(installed_chemfiles ${CMAKE_INSTALL_LIBDIR}/kernos/libchemfiles.so)
endif()
install(TARGETS kernos-lbm kernos-diffusion kernos-pairs kernos-bench)
install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/kernos USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN results EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/kernos)
install(FILES README.md CONTRIBUTING.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/kernos)

install(DIRECTORY src/kernos ${moved_headers}/kernos TYPE INCLUDE FILES_MATCHING REGEX "\\.(h|hpp|f90)$")
if(c_library_kind STREQUAL SHARED)
  install(TARGETS kernos_c EXPORT KernosC)
  install(EXPORT KernosC NAMESPACE Kernos:: DESTINATION ${package_dir})
else()
  install(TARGETS kernos_c EXPORT KernosCpp)
endif()
install(TARGETS kernos_cpp kernos_cases kernos_deck kernos_files kernos_hdf5 kernos_solvers
                kernos_pair_kernels kernos_kernels kernos_host kernos_ranks EXPORT KernosCpp)
install(EXPORT KernosCpp NAMESPACE Kernos:: DESTINATION ${package_dir})

# What a Case needs to read decks and files, as it was found for this build.
set(file_libraries ${HDF5_C_LIBRARIES} ${PNG_LIBRARIES} ${TIFF_LIBRARIES} ${ZLIB_LIBRARIES}
                   ${cairo_LINK_LIBRARIES} ${TEEM_LIBRARY})
foreach(target assimp::assimp fmt::fmt muparser::muparser ${pugixml_target} tomlplusplus::tomlplusplus)
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL INTERFACE_LIBRARY)
    get_target_property(location ${target} LOCATION)
    list(APPEND file_libraries ${location})
  endif()
endforeach()

# A Kokkos that ./setup built lives in a cache, which may be cleared, so it comes along.
set(installed_kokkos_dir ${Kokkos_DIR})
cmake_path(SET kokkos_prefix NORMALIZE ${Kokkos_DIR}/../../../)
if(EXISTS ${kokkos_prefix}/complete)
  cmake_path(RELATIVE_PATH Kokkos_DIR BASE_DIRECTORY ${kokkos_prefix} OUTPUT_VARIABLE inside)
  set(installed_kokkos_dir ${CMAKE_INSTALL_LIBDIR}/kernos/kokkos/${inside})
  install(DIRECTORY ${kokkos_prefix} DESTINATION ${CMAKE_INSTALL_LIBDIR}/kernos/kokkos
          USE_SOURCE_PERMISSIONS)
endif()

configure_package_config_file(cmake/KernosConfig.cmake.in KernosConfig.cmake
                              INSTALL_DESTINATION ${package_dir}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR installed_kokkos_dir installed_chemfiles)
write_basic_package_version_file(KernosConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/KernosConfig.cmake ${PROJECT_BINARY_DIR}/KernosConfigVersion.cmake
              cmake/Fortran.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME kernos)
set(CPACK_PACKAGE_VENDOR "The Kernos contributors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_FILE_NAME kernos-${PROJECT_VERSION}-${kokkos_backend}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
