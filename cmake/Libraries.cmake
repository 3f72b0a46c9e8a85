# Finds all libraries but Kokkos, and names every missing one at once.

set(missing_packages)
# kernos_find(DEBIAN_PACKAGE NAME ...) passes the rest to find_package.
macro(kernos_find package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${package})
  endif()
endmacro()

if(NOT DEFINED HDF5_PREFER_PARALLEL)
  set(HDF5_PREFER_PARALLEL ${KERNOS_MPI})
endif()
kernos_find(libhdf5-dev HDF5 COMPONENTS C)
if(KERNOS_MPI OR HDF5_IS_PARALLEL)
  set(MPI_CXX_SKIP_MPICXX ON)
  kernos_find(libopenmpi-dev MPI COMPONENTS CXX)
endif()
kernos_find(libassimp-dev assimp)
kernos_find(libcli11-dev CLI11 2)
kernos_find(libfmt-dev fmt 9)
kernos_find(libmuparser-dev muparser)
kernos_find(nlohmann-json3-dev nlohmann_json 3.9)
kernos_find(pkgconf PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(cairo QUIET IMPORTED_TARGET cairo>=1.14)
endif()
if(NOT cairo_FOUND)
  list(APPEND missing_packages libcairo2-dev)
endif()
kernos_find(libpng-dev PNG)
kernos_find(libpugixml-dev pugixml 1.11)
kernos_find(libtiff-dev TIFF 4.1)
kernos_find(libtomlplusplus-dev tomlplusplus 3.3)
kernos_find(zlib1g-dev ZLIB)
find_package(Threads REQUIRED)

# The system's Python comes first: it is the one that Debian's ParaView serves.
if(KERNOS_TESTS OR (KERNOS_PYTHON_PACKAGE AND NOT Python_EXECUTABLE))
  find_program(KERNOS_PYTHON python3 HINTS /usr/bin REQUIRED)
  set(Python_EXECUTABLE ${KERNOS_PYTHON})
endif()
if(KERNOS_PYTHON_PACKAGE)
  kernos_find(python3-dev Python 3.10 COMPONENTS Interpreter Development.Module)
endif()

if(missing_packages)
  list(JOIN missing_packages " " names)
  message(FATAL_ERROR "Some libraries are missing or too old. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${names}\n"
                      "If they come from modules, Spack or conda, set CMAKE_PREFIX_PATH.")
endif()

# pugixml::pugixml only passes on to the library's own target.
get_target_property(pugixml_target pugixml::pugixml INTERFACE_LINK_LIBRARIES)
