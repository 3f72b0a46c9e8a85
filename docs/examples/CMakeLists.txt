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
  find_package(Kernos 0.1 REQUIRED)
endif()

add_executable(heat heat.c)
target_link_libraries(heat PRIVATE Kernos::c m)

add_executable(arrays arrays.f90)
target_link_libraries(arrays PRIVATE Kernos::fortran)

add_executable(views views.cpp)
target_link_libraries(views PRIVATE Kernos::cpp)
set_target_properties(views PROPERTIES CXX_EXTENSIONS OFF)

enable_testing()
foreach(example heat arrays views)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
