! The module beside the intrinsics, on whole numbers, whose sums are exact in any order. Given an
! argument, it makes that mistake instead.
program calls_test
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use samesum
  implicit none
  type :: cell
    real(real64) :: mass
    real(real32) :: other
  end type
  real(real64), target :: t(0:6, -1:4, 3), w(0:6, -1:4, 3)
  real(real64), allocatable :: none(:, :)
  real(real64) :: sums(2), many(2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 3)
  real(real32) :: a(4, 5), b(5, 3)
  type(cell), target :: cells(5)
  real(real64), pointer :: masses(:)
  type(samesum_accumulator) :: totals(2)
  character(len=20) :: mistake
  integer :: i, mode

  t = reshape([(mod(i * 37, 101) - 50, i=1, size(t))], shape(t))
  w = reshape([(mod(i * 11, 13), i=1, size(t))], shape(t))
  a = reshape([(mod(i * 7, 11), i=1, size(a))], shape(a))
  b = reshape([(mod(i * 5, 7), i=1, size(b))], shape(b))

  call get_command_argument(1, mistake)
  if (mistake == "dim") print *, samesum_sum(t, 4)
  if (mistake == "mask") print *, samesum_sum(t, mask=t(1:, :, :) > 0)
  if (mistake == "dot") print *, samesum_dot(a, b)
  if (mistake == "matmul") print *, samesum_matmul(b, a)
  if (mistake == "mode") print *, samesum_sum(t, mode=7)
  if (mistake == "comm") print *, samesum_sum(t, comm=0)

  call check(samesum_sum([1d16, 1d0, -1d16, 1d0]) == 2, "cancellation")
  call check(samesum_sum([1.0, 2.0**(-24), 2.0**(-60)]) == 1 + 2.0**(-23), "one rounding")
  call check(samesum_norm2([3, 4] * 2d0**1000) == 5 * 2d0**1000, "norm")
  call check(all(samesum_norm2(reshape([3.0, 5.0, 4.0, 12.0], [2, 2]), dim=2) == [5, 13]), "norms")
  call check(samesum_norm2([3.0, 9.0, 4.0], mask=[.true., .false., .true.]) == 5, "masked norm")

  do mode = samesum_exact, samesum_naive
    call check(samesum_sum(t(1:5, 0:3, :), mode=mode) == sum(t(1:5, 0:3, :)), "halo")
    call check(samesum_sum(t(6:0:-2, 2, :), mode=mode) == sum(t(6:0:-2, 2, :)), "backwards")
    call check(samesum_sum(t, weights=w, mask=t > 0, mode=mode) == sum(t * w, t > 0), "weights")
    call check(samesum_dot(t(:, :, 1), w(:, :, 3), mode=mode) == sum(t(:, :, 1) * w(:, :, 3)), "dot")
    do i = 1, 3
      call check(all(shape(samesum_sum(t, i)) == shape(sum(t, i))), "shape")
      call check(all(samesum_sum(t(5:1:-1, :, :), i, mode=mode) == sum(t(5:1:-1, :, :), i)), "dim")
      call check(all(samesum_sum(t, i, w, t > 0, mode=mode) == sum(t * w, i, t > 0)), "dim and mask")
    end do
    call check(all(samesum_matmul(a, b, mode) == matmul(a, b)), "matmul")
    call check(all(samesum_matmul(transpose(b), a(2, :), mode) == matmul(a(2, :), b)), "column")
    call check(all(samesum_matmul(a(2, :), b(:, 3:1:-1), mode) == matmul(a(2, :), b(:, 3:1:-1))), "row")
  end do

  call check(samesum_sum(t, weights=w(:, :, 1)) == sum(t * spread(w(:, :, 1), 3, 3)), "repeated")
  call check(samesum_sum(t, weights=2d0, mask=.true.) == 2 * sum(t), "scalars")
  call check(samesum_sum(t, mask=.false.) == 0, "nothing")
  call check(samesum_sum(t(:, 0, 1), dim=1) == sum(t(:, 0, 1)), "dim of a vector")
  many = 1
  call check(all(samesum_sum(many, 15) == 3), "rank 15")

  allocate (none(5:2, 3))
  call check(samesum_sum(none) == 0 .and. samesum_sum(t(:, :, 3:1)) == 0, "empty")
  call check(size(samesum_sum(none, 1)) == 3 .and. all(samesum_sum(none, 1) == 0), "empty lines")
  deallocate (none)
  allocate (none(3, 5:3))
  call check(samesum_sum(none) == 0, "empty in the last dimension")

  cells = [(cell(i, -1), i=1, 5)]
  masses => cells%mass
  call check(samesum_sum(cells%mass) == 15 .and. samesum_sum(masses) == 15, "components")

  call samesum_accumulate(totals(1), [1d16, 1d0])
  call samesum_accumulate(totals(1), [-1d16, 1d0])
  call samesum_accumulate(totals(2), t, w, t > 0)
  call samesum_totals(totals, sums)
  call check(all(sums == [2d0, sum(t * w, t > 0)]), "accumulators")

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine
end program
