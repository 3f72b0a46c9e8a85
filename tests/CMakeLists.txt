find_package(GTest REQUIRED)

add_library(kernos_kernel_tests OBJECT device/half_test.cpp device/loops_test.cpp)
target_link_libraries(kernos_kernel_tests PRIVATE kernos_runtime GTest::gtest)
kernos_use_kokkos(kernos_kernel_tests)

add_executable(kernos-tests
  main.cpp
  api/c_interface_test.cpp
  ranks/decomposition_test.cpp core/grid_test.cpp core/interpolation_test.cpp
  deck/deck_test.cpp deck/expression_test.cpp
  diffusion/advection_test.cpp diffusion/effective_test.cpp diffusion/explicit_test.cpp
  diffusion/implicit_test.cpp diffusion/reference.cpp diffusion/steady_test.cpp
  fuzz/mutations_test.cpp
  geometry/labels_test.cpp geometry/mesh_test.cpp
  output/checkpoint_test.cpp formats/frames_test.cpp formats/table_test.cpp
  lbm/physics_test.cpp lbm/reference.cpp lbm/solver_test.cpp
  pairs/histogram_test.cpp pairs/neighbours_test.cpp pairs/reference.cpp pairs/solver_test.cpp)
target_include_directories(kernos-tests PRIVATE .)
set_source_files_properties(fuzz/mutations_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS KERNOS_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(kernos-tests PRIVATE kernos_kernel_tests kernos_c kernos_deck kernos_io kernos_lbm
                      kernos_diffusion kernos_pairs fmt::fmt GTest::gmock)
add_test(NAME unit COMMAND kernos-tests --gtest_brief=1)

# The system's Python comes first: it is the one that Debian's ParaView serves.
find_program(KERNOS_PYTHON python3 HINTS /usr/bin REQUIRED)
function(kernos_pytest name)
  add_test(NAME ${name} COMMAND ${KERNOS_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT KERNOS_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()
kernos_pytest(apps -m "not mpi" apps)
if(KERNOS_MPI)
  kernos_pytest(ranks -m mpi apps)
elseif(NOT KERNOS_SANITIZE)
  kernos_pytest(install install)
endif()

# Without libFuzzer it is only compiled. fuzz/run sets it up.
if(KERNOS_FUZZ)
  add_executable(kernos-fuzz fuzz/readers.cpp)
  target_link_options(kernos-fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(kernos-fuzz OBJECT fuzz/readers.cpp)
endif()
target_link_libraries(kernos-fuzz PRIVATE kernos_deck kernos_io kernos_pairs_host)
