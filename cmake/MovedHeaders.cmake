# Headers that release 0.1 installed, and that have moved since. Each old name gets a header in the
# build folder that includes the new one, so that programs written for it still compile.
set(moved_headers ${PROJECT_BINARY_DIR}/moved_headers)

function(kernos_forward old new)
  file(CONFIGURE OUTPUT ${moved_headers}/kernos/${old}.hpp
       CONTENT "#include \"kernos/${new}.hpp\"\n")
endfunction()

# kernos_moved(OLD_FOLDER NEW_FOLDER NAME...)
function(kernos_moved old new)
  foreach(name IN LISTS ARGN)
    kernos_forward(${old}/${name} ${new}/${name})
  endforeach()
endfunction()

kernos_moved(core device array device_formula exchange fast_math half kokkos loops reduce runtime
             scan sites teams transfer wavefront)
kernos_moved(core ranks decomposition host_threads ranks ranks_mpi)
kernos_moved(diffusion diffusion/model device_medium faces model region_formulas)
kernos_moved(diffusion/linear diffusion/solves balance equation parts)
kernos_moved(diffusion/linear linear coarse_levels coarsen conjugate_gradients dense_inverse graph
             level_plan multigrid shared_levels)
kernos_moved(diffusion diffusion/steps stencil_table step step_rule streamed_steps)
kernos_moved(lbm lbm/boundaries absorber bodies face_rules faces links)
kernos_moved(lbm lbm/collisions cumulant smagorinsky trt)
kernos_moved(lbm lbm/readout fields flow_view measure oscillation probes)
kernos_moved(lbm lbm/storage populations routes sparse_populations sparse_tables)
kernos_moved(lbm lbm/steps small_steps step stepper stepper_choice vector_run)
kernos_forward(api/recipe api/short_keys)
kernos_forward(diffusion/advection/carrier diffusion/advection/upwind)
kernos_forward(lbm/wave_steps lbm/steps/row_steps)
kernos_forward(lbm/storage lbm/storage/strides)
