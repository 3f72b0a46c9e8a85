! The Fortran interface, over the C one. docs/library.md lists the keys and the fields.
! Each function returns kernos_ok, or else a code that kernos_message() explains.
module kernos
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: kernos_create, kernos_destroy, kernos_set, kernos_put, kernos_get, kernos_step
  public :: kernos_open, kernos_open_text, kernos_set_array, kernos_write_to, kernos_check
  public :: kernos_run, kernos_summary, kernos_history, kernos_warnings, kernos_shape
  public :: kernos_distances, kernos_message, kernos_version

  integer, parameter, public :: kernos_ok = 0, kernos_failed = 1, kernos_bad_input = 2
  integer, parameter, public :: kernos_new = 0, kernos_force = 1, kernos_restart = 2

  type, public :: kernos_solver
    type(c_ptr), private :: handle = c_null_ptr
  end type

  interface kernos_set
    module procedure set_doubles, set_floats, set_integers, set_nothing, set_text
  end interface
  interface kernos_summary
    module procedure summary_numbers, summary_text
  end interface
  interface kernos_put
    module procedure put_doubles, put_floats
  end interface
  interface kernos_get
    module procedure get_doubles, get_floats
  end interface
  interface kernos_distances
    module procedure distances_of_doubles, distances_of_floats
  end interface

  abstract interface
    integer(c_int) function with_array(solver, name, values, count) bind(c)
      import
      type(c_ptr), value :: solver, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function with_points(points, dimensions, count, distances, pairs) bind(c)
      import
      type(c_ptr), value :: points, distances
      integer(c_int), value :: dimensions
      integer(c_int64_t), value :: count, pairs
    end function
    integer(c_int) function with_solver(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function
    integer(c_int) function opening(solver, kind, deck) bind(c)
      import
      type(c_ptr), intent(out) :: solver
      character(kind=c_char), intent(in) :: kind(*), deck(*)
    end function
    type(c_ptr) function giving_text() bind(c)
      import
    end function
  end interface

  procedure(with_array), bind(c, name="kernos_set") :: c_set
  procedure(with_array), bind(c, name="kernos_put") :: c_put
  procedure(with_array), bind(c, name="kernos_put_float") :: c_put_float
  procedure(with_array), bind(c, name="kernos_get") :: c_get
  procedure(with_array), bind(c, name="kernos_get_float") :: c_get_float
  procedure(with_array), bind(c, name="kernos_summary") :: c_summary
  procedure(with_array), bind(c, name="kernos_history") :: c_history
  procedure(with_solver), bind(c, name="kernos_destroy") :: c_destroy
  procedure(with_solver), bind(c, name="kernos_check") :: c_check
  procedure(with_solver), bind(c, name="kernos_run") :: c_run
  procedure(opening), bind(c, name="kernos_open") :: c_open
  procedure(opening), bind(c, name="kernos_open_text") :: c_open_text
  procedure(with_points), bind(c, name="kernos_distances") :: c_distances
  procedure(with_points), bind(c, name="kernos_distances_float") :: c_distances_float
  procedure(giving_text), bind(c, name="kernos_message") :: c_message
  procedure(giving_text), bind(c, name="kernos_version") :: c_version

  interface
    integer(c_int) function c_create(solver, kind, dimensions, cells) bind(c, name="kernos_create")
      import
      type(c_ptr), intent(out) :: solver
      character(kind=c_char), intent(in) :: kind(*)
      integer(c_int), value :: dimensions
      integer(c_int64_t), intent(in) :: cells(*)
    end function
    integer(c_int) function c_set_text(solver, key, text) bind(c, name="kernos_set_text")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function
    integer(c_int) function c_set_array(solver, key, values, rank, shape) &
        bind(c, name="kernos_set_array")
      import
      type(c_ptr), value :: solver, values
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function
    integer(c_int) function c_write_to(solver, folder, mode) bind(c, name="kernos_write_to")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: folder(*)
      integer(c_int), value :: mode
    end function
    integer(c_int) function c_summary_text(solver, path, text) bind(c, name="kernos_summary_text")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: text
    end function
    integer(c_int) function c_warnings(solver, text) bind(c, name="kernos_warnings")
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(out) :: text
    end function
    integer(c_int) function c_history_rows(solver, rows) bind(c, name="kernos_history_rows")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), intent(inout) :: rows
    end function
    integer(c_int) function c_shape(solver, field, rank, shape) bind(c, name="kernos_shape")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int), intent(inout) :: rank
      integer(c_int64_t), intent(out) :: shape(4)
    end function
    integer(c_int) function c_step(solver, steps) bind(c, name="kernos_step")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: steps
    end function
    integer(c_int) function c_check_shape(solver, field, rank, shape) &
        bind(c, name="kernos_check_shape")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text = transfer(letters, text)
  end function

  function kernos_message() result(text)
    character(:), allocatable :: text
    text = text_at(c_message())
  end function

  function kernos_version() result(text)
    character(:), allocatable :: text
    text = text_at(c_version())
  end function

  integer function kernos_create(solver, kind, cells) result(status)
    type(kernos_solver), intent(out) :: solver
    character(*), intent(in) :: kind
    integer, intent(in) :: cells(:)
    status = c_create(solver%handle, trim(kind)//c_null_char, size(cells), int(cells, c_int64_t))
  end function

  integer function kernos_open(solver, kind, file) result(status)
    type(kernos_solver), intent(out) :: solver
    character(*), intent(in) :: kind, file
    status = c_open(solver%handle, trim(kind)//c_null_char, trim(file)//c_null_char)
  end function

  integer function kernos_open_text(solver, kind, toml) result(status)
    type(kernos_solver), intent(out) :: solver
    character(*), intent(in) :: kind, toml
    status = c_open_text(solver%handle, trim(kind)//c_null_char, trim(toml)//c_null_char)
  end function

  integer function kernos_destroy(solver) result(status)
    type(kernos_solver), intent(inout) :: solver
    status = c_destroy(solver%handle)
    solver%handle = c_null_ptr
  end function

  integer function kernos_step(solver, steps) result(status)
    type(kernos_solver), intent(in) :: solver
    integer, intent(in) :: steps
    status = c_step(solver%handle, int(steps, c_int64_t))
  end function

  integer function kernos_check(solver) result(status)
    type(kernos_solver), intent(in) :: solver
    status = c_check(solver%handle)
  end function

  integer function kernos_run(solver) result(status)
    type(kernos_solver), intent(in) :: solver
    status = c_run(solver%handle)
  end function

  integer function kernos_write_to(solver, folder, mode) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: folder
    integer, intent(in) :: mode
    status = c_write_to(solver%handle, trim(folder)//c_null_char, int(mode, c_int))
  end function

  integer function summary_numbers(solver, path, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: path
    real(c_double), intent(inout), contiguous, target :: values(..)
    status = c_summary(solver%handle, trim(path)//c_null_char, c_loc(values), &
                       size(values, kind=c_int64_t))
  end function

  integer function summary_text(solver, path, text) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: path
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    status = c_summary_text(solver%handle, trim(path)//c_null_char, address)
    text = ""
    if (status == kernos_ok) text = text_at(address)
  end function

  integer function kernos_warnings(solver, text) result(status)
    type(kernos_solver), intent(in) :: solver
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    status = c_warnings(solver%handle, address)
    text = ""
    if (status == kernos_ok) text = text_at(address)
  end function

  integer function kernos_history(solver, column, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: column
    real(c_double), allocatable, intent(out), target :: values(:)
    integer(c_int64_t) :: rows
    rows = 0
    status = c_history_rows(solver%handle, rows)
    allocate (values(rows))
    if (status /= kernos_ok) return
    status = c_history(solver%handle, trim(column)//c_null_char, c_loc(values), rows)
  end function

  integer function kernos_shape(solver, field, extents) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: field
    integer(c_int64_t), allocatable, intent(out) :: extents(:)
    integer(c_int64_t) :: room(4)
    integer(c_int) :: count
    count = 0
    status = c_shape(solver%handle, trim(field)//c_null_char, count, room)
    extents = room(:count)
  end function

  integer function kernos_set_array(solver, key, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: key
    real(c_double), intent(in), contiguous, target :: values(..)
    status = c_set_array(solver%handle, trim(key)//c_null_char, c_loc(values), rank(values), &
                         shape(values, c_int64_t))
  end function

  integer function set_text(solver, key, text) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: key, text
    status = c_set_text(solver%handle, trim(key)//c_null_char, trim(text)//c_null_char)
  end function

  integer function set_nothing(solver, key) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: key
    status = c_set(solver%handle, trim(key)//c_null_char, c_null_ptr, 0_c_int64_t)
  end function

  integer function set_doubles(solver, key, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: key
    real(c_double), intent(in), contiguous, target :: values(..)
    status = c_set(solver%handle, trim(key)//c_null_char, c_loc(values), &
                   size(values, kind=c_int64_t))
  end function

  integer function set_floats(solver, key, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: key
    real(c_float), intent(in), contiguous, target :: values(..)
    real(c_float), pointer :: flat(:)
    call c_f_pointer(c_loc(values), flat, [size(values, kind=c_int64_t)])
    status = set_doubles(solver, key, real(flat, c_double))
  end function

  integer function set_integers(solver, key, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: key
    integer(c_int), intent(in), contiguous, target :: values(..)
    integer(c_int), pointer :: flat(:)
    call c_f_pointer(c_loc(values), flat, [size(values, kind=c_int64_t)])
    status = set_doubles(solver, key, real(flat, c_double))
  end function

  integer function pass_array(pass, solver, field, values, extents) result(status)
    procedure(with_array) :: pass
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: field
    type(c_ptr), intent(in) :: values
    integer(c_int64_t), intent(in) :: extents(:)
    status = c_check_shape(solver%handle, trim(field)//c_null_char, size(extents), extents)
    if (status /= kernos_ok) return
    status = pass(solver%handle, trim(field)//c_null_char, values, product(extents))
  end function

  integer function put_doubles(solver, field, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: field
    real(c_double), intent(in), contiguous, target :: values(..)
    status = pass_array(c_put, solver, field, c_loc(values), shape(values, c_int64_t))
  end function

  integer function put_floats(solver, field, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: field
    real(c_float), intent(in), contiguous, target :: values(..)
    status = pass_array(c_put_float, solver, field, c_loc(values), shape(values, c_int64_t))
  end function

  integer function get_doubles(solver, field, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: field
    real(c_double), intent(inout), contiguous, target :: values(..)
    status = pass_array(c_get, solver, field, c_loc(values), shape(values, c_int64_t))
  end function

  integer function get_floats(solver, field, values) result(status)
    type(kernos_solver), intent(in) :: solver
    character(*), intent(in) :: field
    real(c_float), intent(inout), contiguous, target :: values(..)
    status = pass_array(c_get_float, solver, field, c_loc(values), shape(values, c_int64_t))
  end function

  ! The points are the columns.
  integer function distances_of_doubles(points, distances) result(status)
    real(c_double), intent(in), contiguous, target :: points(:, :)
    real(c_double), intent(inout), contiguous, target :: distances(:)
    status = c_distances(c_loc(points), size(points, 1), size(points, 2, c_int64_t), &
                         c_loc(distances), size(distances, kind=c_int64_t))
  end function

  integer function distances_of_floats(points, distances) result(status)
    real(c_float), intent(in), contiguous, target :: points(:, :)
    real(c_float), intent(inout), contiguous, target :: distances(:)
    status = c_distances_float(c_loc(points), size(points, 1), size(points, 2, c_int64_t), &
                               c_loc(distances), size(distances, kind=c_int64_t))
  end function

end module
