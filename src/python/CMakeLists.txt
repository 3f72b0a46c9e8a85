# The package's extension, which links the same kernels as the apps.

if(NOT c_library_kind STREQUAL SHARED)
  message(FATAL_ERROR "Python needs a Kokkos that is built with CMAKE_POSITION_INDEPENDENT_CODE. "
                      "Point Kokkos_ROOT at such a one, or unset it to have one built.")
endif()
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NB_DOMAIN kernos)
kernos_unit(_core python bindings/*.cpp)
target_link_libraries(_core PRIVATE kernos_cases)
# Another module in the process may have a Kokkos of its own.
target_link_options(_core PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(package ${PROJECT_BINARY_DIR}/python/kernos)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH_USE_LINK_PATH ON INSTALL_RPATH $ORIGIN)
# nanobind's own source is not ours to check.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION kernos)
  kernos_install_chemfiles(kernos)
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS kernos/*.py kernos/*.pyi kernos/py.typed)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
