# Programs that use Kernos. Each checks its own answer.
#   cmake -B build -DKernos_ROOT=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(KernosExamples LANGUAGES C CXX Fortran)

set(KERNOS_URL "" CACHE STRING "Build Kernos from this git repository, in place of an installed one")
if(KERNOS_URL)
  include(FetchContent)
  FetchContent_Declare(Kernos GIT_REPOSITORY ${KERNOS_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Kernos)
else()
  find_package(Kernos 0.2 REQUIRED)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(duct_arguments ${CMAKE_CURRENT_SOURCE_DIR}/../../inputs/duct.toml)
enable_testing()

function(example source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name} ${${name}_arguments})
endfunction()

# From decks.
example(duct.c Kernos::c m)
example(layers.f90 Kernos::fortran)
example(pores.cpp Kernos::cpp)

# From a bare grid.
example(heat.c Kernos::c m)
example(arrays.f90 Kernos::fortran)
example(views.cpp Kernos::cpp)
