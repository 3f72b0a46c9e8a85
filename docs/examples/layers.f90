! A deck as text, with a Fortran array in place of a file. Across layers their resistances add up,
! and along them their conductances.
program layers
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use kernos
  implicit none
  type(kernos_solver) :: solver
  real(real64) :: diffusivity(6, 4), across
  real(real64), allocatable :: found(:)
  integer(int64), allocatable :: extents(:)
  character(:), allocatable :: text

  diffusivity = 1
  diffusivity(4:, :) = 3
  call check(kernos_open_text(solver, "diffusion", "diffusion.mode = 'effective'"))
  call check(kernos_set(solver, "domain.cells", shape(diffusivity)))
  call check(kernos_set(solver, "precision", "single"))
  call check(kernos_set_array(solver, "material.diffusivity_file", diffusivity))
  call check(kernos_write_to(solver, "layers_results", kernos_force))
  call check(kernos_check(solver))
  call check(kernos_run(solver))

  call check(kernos_summary(solver, "effective.x.diffusivity", across))
  if (abs(across - 1.5) > 1e-6) error stop "the resistances do not add up"
  call check(kernos_history(solver, "diffusivity", found))
  if (maxval(abs(found - [1.5, 2.0])) > 1e-6) error stop "the conductances do not add up"
  call check(kernos_shape(solver, "value", extents))
  if (any(extents /= [6, 4, 1])) error stop "the field has another shape"
  call check(kernos_warnings(solver, text))
  if (text /= "") error stop text
  call check(kernos_summary(solver, "status", text))
  print "(2a, 2f8.4)", text, ": across and along the layers", found
  call check(kernos_destroy(solver))

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= kernos_ok) error stop kernos_message()
  end subroutine

end program
