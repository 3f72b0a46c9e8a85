find_package(GTest REQUIRED)

add_library(kernos_kernel_tests OBJECT)
kernos_unit(kernos_kernel_tests kernel_tests device/*.cpp linear/*.cpp)
target_include_directories(kernos_kernel_tests PRIVATE .)
target_link_libraries(kernos_kernel_tests PRIVATE kernos_kernels GTest::gmock)
kernos_use_kokkos(kernos_kernel_tests)

add_executable(kernos-tests fuzz/mutations_test.cpp)
kernos_unit(kernos-tests solver_tests diffusion/*.cpp lbm/*.cpp pairs/*.cpp)
kernos_unit(kernos-tests other_tests main.cpp api/*.cpp core/*.cpp deck/*.cpp formats/*.cpp
            geometry/*.cpp output/*.cpp ranks/*.cpp)
kernos_optimise(kernos-tests 1)
target_include_directories(kernos-tests PRIVATE .)
target_link_libraries(kernos-tests PRIVATE kernos_kernel_tests kernos_c kernos_cases fmt::fmt GTest::gmock)
set_source_files_properties(fuzz/mutations_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS KERNOS_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME unit COMMAND kernos-tests --gtest_brief=1)

function(kernos_pytest name)
  add_test(NAME ${name} COMMAND ${KERNOS_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # Tests run side by side, so a thread that waits must give up its core.
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "KERNOS_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};OMP_WAIT_POLICY=passive")
endfunction()
kernos_pytest(apps --numprocesses 2 -m "not mpi" apps)
if(KERNOS_PYTHON_PACKAGE)
  kernos_pytest(python --numprocesses 2 python)
  set_property(TEST python APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
if(KERNOS_MPI)
  kernos_pytest(ranks --numprocesses 2 -m mpi apps)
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
target_link_libraries(kernos-fuzz PRIVATE kernos_deck)
