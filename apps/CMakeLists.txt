function(kernos_app solver)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/kernos/cases/${solver}/)
  add_executable(kernos-${solver} ${solver}/main.cpp ${ARGN})
  target_link_libraries(kernos-${solver} PRIVATE kernos_run kernos_${solver})
endfunction()

kernos_app(lbm description.cpp final_outputs.cpp outputs_wanted.cpp permeability.cpp
           problem.cpp reference.cpp report.cpp simulation.cpp window.cpp)
kernos_app(diffusion advection.cpp description.cpp materials.cpp problem.cpp report.cpp
           simulation.cpp)
kernos_app(pairs cell_choice.cpp frame_source.cpp histogram_files.cpp histogram_task.cpp
           matrix_task.cpp neighbour_task.cpp sample_source.cpp simulation.cpp statistics_task.cpp
           survey.cpp)

add_library(kernos_bench_baselines STATIC bench/baselines.cpp)
target_link_libraries(kernos_bench_baselines PUBLIC kernos_runtime)
kernos_use_kokkos(kernos_bench_baselines)

add_executable(kernos-bench bench/cases.cpp bench/main.cpp)
target_link_libraries(kernos-bench PRIVATE kernos_bench_baselines kernos_lbm kernos_diffusion
                      kernos_pairs CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
