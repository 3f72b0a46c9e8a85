! Hands Fortran arrays to each solver, and compares what comes back with plain Fortran.
program arrays
  use, intrinsic :: iso_fortran_env, only: real64
  use kernos
  implicit none

  call diffuse(9, 3, 3)
  call diffuse(9, 4, 4)
  call diffuse(9, 7, 7)
  call diffuse(1024, 1024, 1)
  call shear()
  call measure()
  print "(3a)", "Kernos ", kernos_version(), ": all agree"

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= kernos_ok) error stop kernos_message()
  end subroutine

  subroutine diffuse(nx, ny, nz)
    integer, intent(in) :: nx, ny, nz
    real(real64), allocatable :: u(:, :, :), v(:, :, :)
    type(kernos_solver) :: solver
    integer :: step
    allocate (u(nx, ny, nz), v(nx, ny, nz))
    call random_number(u)

    call check(kernos_create(solver, "diffusion", shape(u)))
    call check(kernos_set(solver, "diffusivity", 0.125))
    call check(kernos_set(solver, "periodic", 1))
    call check(kernos_put(solver, "value", u))
    call check(kernos_step(solver, 5))
    call check(kernos_get(solver, "value", v))
    if (kernos_get(solver, "value", v(1, :, :)) /= kernos_bad_input) error stop "a shape passed"
    call check(kernos_destroy(solver))

    do step = 1, 5
      u = (2*u + cshift(u, 1, 1) + cshift(u, -1, 1) + cshift(u, 1, 2) + cshift(u, -1, 2) &
           + cshift(u, 1, 3) + cshift(u, -1, 3))/8
    end do
    if (maxval(abs(v - u)) > 1e-14_real64) error stop "diffusion differs"
  end subroutine

  ! Between a wall at rest and one that slides, the velocity becomes linear.
  subroutine shear()
    real :: velocity(3, 4, 7), populations(9, 4, 7)
    type(kernos_solver) :: solver
    integer :: j
    velocity = 0
    velocity(1, :, :) = 0.02

    call check(kernos_create(solver, "flow", [4, 7]))
    call check(kernos_set(solver, "periodic", [1, 0]))
    call check(kernos_set(solver, "ymax.wall", [0.07, 0.0]))
    call check(kernos_put(solver, "velocity", velocity))
    call check(kernos_step(solver, 2000))
    call check(kernos_get(solver, "velocity", velocity))
    call check(kernos_get(solver, "populations", populations))
    call check(kernos_destroy(solver))

    if (maxval(abs(velocity(1, 2, :) - [(0.01*(j - 0.5), j=1, 7)])) > 1e-6) error stop "no shear"
    if (maxval(abs(sum(populations, 1) - 1)) > 1e-5) error stop "the density is not 1"
  end subroutine

  subroutine measure()
    integer, parameter :: count = 50
    real(real64) :: points(3, count), distances(count*(count - 1)/2)
    integer :: i, j
    call random_number(points)
    call check(kernos_distances(points, distances))
    distances = distances - [((norm2(points(:, i) - points(:, j)), j=i + 1, count), i=1, count)]
    if (maxval(abs(distances)) > 1e-14_real64) error stop "the distances differ"
  end subroutine

end program
