! As the loops of loops.cpp.
real(c_double) function from_fortran(repeats, n, x, y) bind(c)
  use, intrinsic :: iso_c_binding
  use samesum
  implicit none
  integer(c_int), value :: repeats, n
  real(c_double), intent(in) :: x(n), y(n)
  integer :: i
  from_fortran = 0
  do i = 1, repeats
    from_fortran = samesum_dot(x, y)
  end do
end function
