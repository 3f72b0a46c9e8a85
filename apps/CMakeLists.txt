foreach(solver lbm diffusion pairs)
  add_executable(kernos-${solver} ${solver}/main.cpp)
  target_link_libraries(kernos-${solver} PRIVATE kernos_cases)
endforeach()

add_library(kernos_bench_baselines STATIC bench/baselines.cpp)
target_link_libraries(kernos_bench_baselines PUBLIC kernos_kernels)
kernos_use_kokkos(kernos_bench_baselines)

add_executable(kernos-bench bench/cases.cpp bench/main.cpp)
target_link_libraries(kernos-bench PRIVATE kernos_bench_baselines kernos_pair_kernels CLI11::CLI11
                      fmt::fmt nlohmann_json::nlohmann_json)
kernos_optimise(kernos-bench 1)
