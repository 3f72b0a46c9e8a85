# Finds Kokkos and defines kernos_use_kokkos(), which marks the targets that hold kernels.

find_package(Kokkos 3.4 QUIET OPTIONAL_COMPONENTS separable_compilation)
if(NOT Kokkos_FOUND)
  message(FATAL_ERROR "Kokkos was not found. Set Kokkos_ROOT, or run ./setup, which builds one.")
endif()

if(CUDA IN_LIST Kokkos_DEVICES)
  set(kokkos_backend CUDA)
elseif(OPENMP IN_LIST Kokkos_DEVICES)
  set(kokkos_backend OpenMP)
else()
  set(kokkos_backend Serial)
endif()
if(KERNOS_BACKEND AND NOT KERNOS_BACKEND STREQUAL kokkos_backend)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} is built for ${kokkos_backend}, not "
                      "${KERNOS_BACKEND}. Point Kokkos_ROOT at another, or run ./setup.")
elseif(NOT KERNOS_BACKEND AND kokkos_backend STREQUAL Serial)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} would run on one core. Point Kokkos_ROOT at "
                      "another, run ./setup, or accept it with -DKERNOS_BACKEND=Serial.")
endif()
message(STATUS "Kokkos ${Kokkos_VERSION}, ${kokkos_backend}")

set(kernel_options)
if(kokkos_backend STREQUAL CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  find_program(KERNOS_NVCC_WRAPPER nvcc_wrapper REQUIRED
               HINTS ${Kokkos_DIR}/../../../bin ${Kokkos_DIR}/../../../../bin)
  # Kokkos's own redirection to nvcc cannot be combined with ccache.
  set(redirect ${CMAKE_CURRENT_LIST_DIR}/replace_compiler)
  set(kernel_launcher ${redirect} ${CMAKE_CXX_COMPILER_LAUNCHER} ${KERNOS_NVCC_WRAPPER} --)
  set(CMAKE_CXX_LINKER_LAUNCHER ${redirect} ${build_environment} ${KERNOS_NVCC_WRAPPER} --)
  set(kernel_options --fmad=false --expt-relaxed-constexpr)
  if(KERNOS_SLOW_KERNELS)
    # The wrapper would take nvcc's own flag for a level. ccache tells the builds apart by -O0.
    list(PREPEND kernel_launcher env NVCC_APPEND_FLAGS=--Ofast-compile=max)
    list(APPEND kernel_options -O0)
  endif()
elseif(NOT kokkos_backend STREQUAL CUDA)
  # Lets loops with a choice in them vectorise. No result changes, as nothing reads the flags.
  set(kernel_options -fno-trapping-math)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native KERNOS_HAS_MARCH_NATIVE)
  if(KERNOS_NATIVE AND KERNOS_HAS_MARCH_NATIVE)
    list(APPEND kernel_options -march=native)
  endif()
endif()

# ASan checks a kernel's pointers where it uses them. These further checks would keep each of its
# small arrays out of the registers, and triple the time to compile it.
if(KERNOS_SANITIZE)
  list(APPEND kernel_options -fno-sanitize-address-use-after-scope
                             -fno-sanitize=null,alignment,object-size,pointer-overflow)
endif()

# Only position-independent code can go into a shared library.
set(c_library_kind SHARED)
get_target_property(kokkos_library Kokkos::kokkoscore LOCATION)
if(kokkos_library MATCHES "\\.a$")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -shared -o ${PROJECT_BINARY_DIR}/CMakeFiles/kokkos.so
                          -Wl,--whole-archive ${kokkos_library} -Wl,--no-whole-archive
                  RESULT_VARIABLE has_failed OUTPUT_QUIET ERROR_QUIET)
  if(has_failed)
    set(c_library_kind STATIC)
  endif()
endif()

# Kokkos stays private, so that whatever only calls a solver is spared nvcc.
function(kernos_use_kokkos target)
  target_link_libraries(${target} PRIVATE Kokkos::kokkos)
  target_compile_options(${target} PRIVATE ${kernel_options})
  if(kernel_launcher)
    set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${kernel_launcher}")
  endif()
endfunction()
