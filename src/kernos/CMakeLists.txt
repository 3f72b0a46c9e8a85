set(headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# kernos_library(NAME [KERNELS] SOURCES ... [PUBLIC ...] [PRIVATE ...])
function(kernos_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg KERNELS "" "SOURCES;PUBLIC;PRIVATE")
  add_library(kernos_${name} STATIC ${arg_SOURCES})
  target_include_directories(kernos_${name} PUBLIC ${headers})
  target_link_libraries(kernos_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_KERNELS)
    kernos_use_kokkos(kernos_${name})
  endif()
endfunction()

# The one library that differs with MPI, so that both builds share the compiler's cache.
if(KERNOS_MPI)
  kernos_library(ranks SOURCES ranks/ranks.cpp ranks/ranks_mpi.cpp PRIVATE MPI::MPI_CXX)
else()
  kernos_library(ranks SOURCES ranks/ranks.cpp ranks/ranks_alone.cpp)
endif()
kernos_library(core
  SOURCES ranks/decomposition.cpp core/frame.cpp core/host_memory.cpp ranks/host_threads.cpp
          core/interpolation.cpp core/layout.cpp core/spelling.cpp
  PUBLIC kernos_ranks Threads::Threads)
kernos_library(runtime KERNELS SOURCES device/array.cpp device/exchange.cpp device/launch.cpp device/runtime.cpp device/wavefront.cpp PUBLIC kernos_core)
kernos_library(geometry
  SOURCES geometry/block_tree.cpp geometry/joints.cpp geometry/labels.cpp geometry/mesh.cpp
          geometry/packing.cpp geometry/percolation.cpp geometry/primitives.cpp geometry/shape.cpp
          geometry/triangles.cpp
  PUBLIC kernos_core)

kernos_library(lbm_host
  SOURCES lbm/boundaries/links.cpp lbm/results/oscillation.cpp lbm/results/probes.cpp lbm/storage/routes.cpp lbm/units.cpp
  PUBLIC kernos_geometry)
kernos_library(lbm KERNELS
  SOURCES lbm/solver.cpp lbm/solver_d2q9.cpp lbm/solver_d3q19.cpp lbm/solver_d3q27.cpp
          lbm/storage/sparse_tables.cpp
  PUBLIC kernos_lbm_host kernos_runtime)
kernos_library(diffusion_host
  SOURCES linear/dense_inverse.cpp diffusion/probes.cpp diffusion/time_step.cpp
  PUBLIC kernos_geometry)
kernos_library(diffusion KERNELS
  SOURCES diffusion/advection/projection.cpp diffusion/advection/solver.cpp
          diffusion/solves/effective_solver.cpp diffusion/steps/explicit_solver.cpp diffusion/field_solver.cpp
          diffusion/solves/implicit_solver.cpp linear/coarse_levels.cpp
          linear/conjugate_gradients.cpp linear/cell_level.cpp diffusion/solves/equation.cpp
          diffusion/solves/parts.cpp linear/shared_levels.cpp diffusion/solver.cpp
          diffusion/solves/steady_solver.cpp
  PUBLIC kernos_diffusion_host kernos_runtime)
kernos_library(pairs_host SOURCES pairs/cell_grid.cpp pairs/lattice.cpp pairs/radial.cpp
               PUBLIC kernos_core)
kernos_library(pairs KERNELS
  SOURCES pairs/cell_list.cpp pairs/histogram.cpp pairs/matrix.cpp pairs/near_histogram.cpp
          pairs/neighbours.cpp pairs/solver.cpp pairs/summarise.cpp
  PUBLIC kernos_pairs_host kernos_runtime)
# Lets loops with a choice in them vectorise. No result changes, as nothing reads the flags.
target_compile_options(kernos_pairs PRIVATE -fno-trapping-math)

# With fmt compiled in, so that a program needs nothing but Kokkos.
set(own_fmt $<BUILD_INTERFACE:fmt::fmt-header-only>)
kernos_library(api_host SOURCES api/checks.cpp api/distances.cpp
               PUBLIC kernos_lbm kernos_diffusion kernos_pairs PRIVATE ${own_fmt})
kernos_library(api KERNELS SOURCES api/grid_solver.cpp PUBLIC kernos_api_host)
add_library(kernos_cpp INTERFACE)
target_link_libraries(kernos_cpp INTERFACE kernos_api Kokkos::kokkos)
target_include_directories(kernos_cpp INTERFACE $<BUILD_INTERFACE:${moved_headers}>)
target_compile_features(kernos_cpp INTERFACE cxx_std_20)
set_target_properties(kernos_cpp PROPERTIES EXPORT_NAME cpp)
add_library(Kernos::cpp ALIAS kernos_cpp)

# When shared it holds its own Kokkos, and shows nothing but the C functions.
add_library(kernos_c ${c_library_kind} api/c_interface.cpp api/recipe.cpp)
target_include_directories(kernos_c PUBLIC ${headers})
target_link_libraries(kernos_c PRIVATE kernos_api ${own_fmt})
target_link_options(kernos_c PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(kernos_c PROPERTIES EXPORT_NAME c OUTPUT_NAME kernos SOVERSION 1)
add_library(Kernos::c ALIAS kernos_c)
kernos_add_fortran_module(${CMAKE_CURRENT_SOURCE_DIR}/kernos.f90)

kernos_library(io
  SOURCES output/plots/canvas.cpp formats/images/cell_file.cpp output/checkpoint.cpp output/field_dataset.cpp formats/files.cpp
          output/growing_file.cpp formats/hdf5.cpp output/history.cpp formats/images/image.cpp formats/npy.cpp formats/numbers.cpp
          output/plots/plots.cpp formats/images/png.cpp output/point_index.cpp formats/tables/records.cpp formats/images/patches.cpp output/snapshots.cpp
          formats/meshes/stl.cpp formats/tables/table.cpp formats/tables/table_layout.cpp formats/images/tiff.cpp
          formats/points/arrays.cpp formats/points/gro.cpp formats/points/lammps.cpp formats/points/lines.cpp
          formats/points/pdb.cpp formats/points/reader.cpp formats/points/xyz.cpp
  PUBLIC kernos_core PRIVATE HDF5::HDF5 PNG::PNG TIFF::TIFF fmt::fmt)
if(HDF5_IS_PARALLEL)
  target_link_libraries(kernos_io PRIVATE MPI::MPI_CXX)
  if(KERNOS_MPI)
    set_source_files_properties(formats/hdf5.cpp PROPERTIES COMPILE_DEFINITIONS KERNOS_PARALLEL_HDF5)
  endif()
endif()
kernos_library(deck
  SOURCES deck/deck.cpp deck/expression.cpp cases/scene/geometry_checks.cpp cases/scene/geometry_files.cpp
          cases/scene/geometry_keys.cpp cases/scene/grid_keys.cpp deck/limits.cpp deck/overrides.cpp
          deck/schema.cpp deck/values.cpp
  PUBLIC kernos_geometry PRIVATE kernos_io fmt::fmt muparser::muparser tomlplusplus::tomlplusplus)
kernos_library(run
  SOURCES run/app.cpp run/command_line.cpp run/console.cpp run/folder_lock.cpp run/loop.cpp
          output/output_folder.cpp run/output_keys.cpp run/recorder.cpp run/restart.cpp
          output/plots/slice_picture.cpp run/snapshot_writer.cpp run/stop_requests.cpp
  PUBLIC kernos_deck kernos_io kernos_runtime fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11)

set(libraries "HDF5 ${HDF5_VERSION}, CLI11 ${CLI11_VERSION}, fmt ${fmt_VERSION}, \
muParser ${muparser_VERSION}, nlohmann-json ${nlohmann_json_VERSION}, \
libpng ${PNG_VERSION_STRING}, libtiff ${TIFF_VERSION_STRING}, toml++ ${tomlplusplus_VERSION}")
set_source_files_properties(run/command_line.cpp api/c_interface.cpp PROPERTIES COMPILE_DEFINITIONS
                            "KERNOS_VERSION=\"${PROJECT_VERSION}\";KERNOS_LIBRARIES=\"${libraries}\"")
