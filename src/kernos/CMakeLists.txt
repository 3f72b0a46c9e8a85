# kernos_library(NAME [KERNELS] SOURCES ... [PUBLIC ...] [PRIVATE ...])
function(kernos_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg KERNELS "" "SOURCES;PUBLIC;PRIVATE")
  add_library(kernos_${name} STATIC ${arg_SOURCES})
  target_include_directories(kernos_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(kernos_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_KERNELS)
    kernos_use_kokkos(kernos_${name})
  endif()
endfunction()

kernos_library(core SOURCES core/host_memory.cpp core/interpolation.cpp core/layout.cpp)
kernos_library(runtime KERNELS SOURCES core/runtime.cpp PUBLIC kernos_core)
kernos_library(geometry SOURCES geometry/labels.cpp geometry/shape.cpp PUBLIC kernos_core)

kernos_library(lbm_host SOURCES lbm/links.cpp lbm/probes.cpp lbm/units.cpp PUBLIC kernos_geometry)
kernos_library(lbm KERNELS SOURCES lbm/solver.cpp lbm/solver_d2q9.cpp lbm/solver_d3q19.cpp
               PUBLIC kernos_lbm_host kernos_runtime)
kernos_library(diffusion_host SOURCES diffusion/probes.cpp diffusion/scheme.cpp PUBLIC kernos_core)
kernos_library(diffusion KERNELS SOURCES diffusion/solver.cpp
               PUBLIC kernos_diffusion_host kernos_runtime)
kernos_library(pairs KERNELS SOURCES pairs/solver.cpp PUBLIC kernos_runtime)
