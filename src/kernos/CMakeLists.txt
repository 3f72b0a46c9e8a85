set(headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# kernos_library(NAME [SOURCES ...] [USES ...] [OUTSIDE ...]), with ours and others' libraries.
function(kernos_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;OUTSIDE")
  add_library(kernos_${name} STATIC ${arg_SOURCES})
  target_include_directories(kernos_${name} PUBLIC ${headers})
  list(TRANSFORM arg_OUTSIDE REPLACE "(.+)" "$<BUILD_INTERFACE:\\1>")
  target_link_libraries(kernos_${name} PUBLIC ${arg_USES} PRIVATE ${arg_OUTSIDE})
endfunction()

# Only kernos_ranks and kernos_hdf5 differ with MPI, so both builds share the compiler's cache.
kernos_library(ranks SOURCES ranks/ranks.cpp ranks/ranks_$<IF:$<BOOL:${KERNOS_MPI}>,mpi,alone>.cpp)
if(KERNOS_MPI)
  target_link_libraries(kernos_ranks PRIVATE MPI::MPI_CXX)
endif()

# The solvers, which need nothing but Kokkos.
kernos_library(host USES kernos_ranks Threads::Threads)
kernos_unit(kernos_host core core/*.cpp ranks/decomposition.cpp ranks/host_threads.cpp geometry/*.cpp
  geometry/meshes/*.cpp)
kernos_unit(kernos_host cuts geometry/cuts/*.cpp diffusion/network/*.cpp diffusion/bounds.cpp
  diffusion/laws/enthalpy.cpp)
kernos_unit(kernos_host solver_hosts
  linear/dense_inverse.cpp linear/lanczos_factor.cpp lbm/units.cpp lbm/boundaries/*.cpp
  lbm/readout/*.cpp lbm/storage/routes.cpp lbm/collisions/*.cpp lbm/moments/border_tables.cpp
  lbm/openings/*.cpp lbm/surfaces/net.cpp lbm/surfaces/wall_points.cpp
  lbm/moving/edges.cpp lbm/moving/labels.cpp lbm/moving/parts.cpp lbm/moving/skin.cpp
  lbm/two_fluids/gate_links.cpp lbm/two_fluids/wall_tilts.cpp
  diffusion/probes.cpp diffusion/time_step.cpp pairs/cell_grid.cpp pairs/lattice.cpp pairs/metric.cpp
  pairs/exclusions.cpp pairs/radial.cpp pairs/shell.cpp pairs/waves.cpp)

kernos_library(kernels SOURCES lbm/solver_d3q27.cpp lbm/solver_d3q19.cpp lbm/two_fluids/solver.cpp
               USES kernos_host)
kernos_use_kokkos(kernos_kernels)
kernos_unit(kernos_kernels device device/*.cpp cases/fields/*.cpp)
kernos_unit(kernos_kernels lbm lbm/solver.cpp lbm/solver_d2q9.cpp lbm/storage/fluid_index.cpp
  lbm/storage/sparse_tables.cpp lbm/surfaces/gauge.cpp lbm/moving/moving_bodies.cpp)
kernos_unit(kernos_kernels creeping lbm/creeping/*.cpp)
kernos_unit(kernos_kernels moments lbm/moments/moment_step.cpp lbm/moments/solver.cpp)
kernos_unit(kernos_kernels diffusion_steps
  diffusion/solver.cpp diffusion/advection/solver.cpp diffusion/steps/*.cpp)
kernos_unit(kernos_kernels diffusion_model
  diffusion/accounts.cpp diffusion/field_solver.cpp diffusion/advection/carrying_flow.cpp
  diffusion/advection/live_flow.cpp
  diffusion/laws/heat_change.cpp diffusion/laws/laws.cpp diffusion/model/*.cpp)
kernos_unit(kernos_kernels diffusion_solves
  linear/*level*.cpp linear/anderson.cpp linear/conjugate_gradients.cpp diffusion/solves/*.cpp
  diffusion/advection/inlets.cpp diffusion/advection/projection.cpp)

kernos_library(pair_kernels USES kernos_kernels)
kernos_use_kokkos(kernos_pair_kernels)
kernos_unit(kernos_pair_kernels pairs
  pairs/cell_list.cpp pairs/histogram.cpp pairs/near_histogram.cpp pairs/matrix.cpp pairs/solver.cpp
  pairs/summarise.cpp)
kernos_unit(kernos_pair_kernels pair_searches
  pairs/clusters.cpp pairs/density_modes.cpp pairs/nearest.cpp pairs/neighbours.cpp
  pairs/weighted_histogram.cpp)

kernos_library(solvers USES kernos_pair_kernels OUTSIDE fmt::fmt-header-only)
kernos_unit(kernos_solvers solvers api/checks.cpp api/distances.cpp api/grid_solver.cpp
  api/neighbour_search.cpp)
kernos_optimise(kernos_solvers 1)

# Files, decks and cases.
kernos_library(hdf5 SOURCES formats/hdf5.cpp USES kernos_host OUTSIDE HDF5::HDF5 fmt::fmt)
kernos_optimise(kernos_hdf5 1)
if(HDF5_IS_PARALLEL)
  target_link_libraries(kernos_hdf5 PRIVATE MPI::MPI_CXX)
  target_compile_definitions(kernos_hdf5 PRIVATE $<$<BOOL:${KERNOS_MPI}>:KERNOS_PARALLEL_HDF5>)
endif()

kernos_library(files USES kernos_hdf5 OUTSIDE fmt::fmt nlohmann_json::nlohmann_json PNG::PNG
               pugixml::pugixml TIFF::TIFF PkgConfig::cairo assimp::assimp ZLIB::ZLIB teem
               chemfiles)
kernos_unit(kernos_files formats formats/crash_note.cpp formats/files.cpp formats/input.cpp formats/n*.cpp formats/*/*.cpp
  formats/points/molecules/library.cpp formats/points/molecules/packed_text.cpp)
target_sources(kernos_files PRIVATE formats/points/molecules/chemfiles.cpp)
set_source_files_properties(formats/points/molecules/chemfiles.cpp PROPERTIES
                            COMPILE_DEFINITIONS "${chemfiles_definitions}")
kernos_unit(kernos_files output output/*.cpp output/plots/*.cpp)
kernos_optimise(kernos_files 2)

kernos_library(deck USES kernos_files OUTSIDE fmt::fmt muparser::muparser
               nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
kernos_unit(kernos_deck deck deck/*.cpp)
kernos_optimise(kernos_deck 1)

# A solver's case is a unit of its own, so that an app links no other solver.
kernos_library(cases SOURCES api/solver_names.cpp USES kernos_deck kernos_solvers
               OUTSIDE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
kernos_unit(kernos_cases run
  cases/*.cpp cases/scene/*.cpp run/*.cpp api/case.cpp)
kernos_unit(kernos_cases app api/app.cpp api/command_line.cpp)
kernos_unit(kernos_cases lbm_case cases/lbm/*.cpp cases/heat/*.cpp cases/permeability/*.cpp
  cases/two_fluids/*.cpp)
kernos_unit(kernos_cases diffusion_case cases/diffusion/*.cpp)
kernos_unit(kernos_cases pairs_case cases/pairs/*.cpp cases/pairs/sources/*.cpp)
kernos_optimise(kernos_cases 1)
set(libraries "HDF5 ${HDF5_VERSION}, Assimp ${assimp_VERSION}, cairo ${cairo_VERSION}, \
chemfiles ${chemfiles_VERSION}, CLI11 ${CLI11_VERSION}, \
fmt ${fmt_VERSION}, muParser ${muparser_VERSION}, nlohmann-json ${nlohmann_json_VERSION}, \
libpng ${PNG_VERSION_STRING}, libtiff ${TIFF_VERSION_STRING}, pugixml ${pugixml_VERSION}, \
toml++ ${tomlplusplus_VERSION}, zlib ${ZLIB_VERSION_STRING}")
target_compile_definitions(kernos_cases PRIVATE KERNOS_VERSION="${PROJECT_VERSION}"
                           "KERNOS_LIBRARIES=\"${libraries}\"")

# What programs link.
add_library(kernos_cpp INTERFACE)
target_link_libraries(kernos_cpp INTERFACE kernos_cases Kokkos::kokkos)
target_include_directories(kernos_cpp INTERFACE $<BUILD_INTERFACE:${moved_headers}>)
target_compile_features(kernos_cpp INTERFACE cxx_std_20)
set_target_properties(kernos_cpp PROPERTIES EXPORT_NAME cpp)
add_library(Kernos::cpp ALIAS kernos_cpp)

# When shared it holds its own Kokkos, and shows nothing but the C functions.
add_library(kernos_c ${c_library_kind})
kernos_unit(kernos_c c_interface api/c_interface.cpp api/short_keys.cpp)
kernos_optimise(kernos_c 1)
target_include_directories(kernos_c PUBLIC ${headers})
target_link_libraries(kernos_c PRIVATE kernos_cases $<BUILD_INTERFACE:fmt::fmt>)
target_link_options(kernos_c PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(kernos_c PROPERTIES EXPORT_NAME c OUTPUT_NAME kernos SOVERSION 1)
add_library(Kernos::c ALIAS kernos_c)
kernos_add_fortran_module(${CMAKE_CURRENT_SOURCE_DIR}/kernos.f90)
