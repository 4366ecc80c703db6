! products KERNEL BYTES MODE BATCH M N K A B C
! Reads row-major operands from the files A and B, and writes their result to C.
program products
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use samesum
  implicit none
  character(len=1000) :: words(10)
  integer :: bytes, mode, batch, m, n, k, i, files(3)

  do i = 1, size(words)
    call get_command_argument(i, words(i))
  end do
  read (words(2:7), *) bytes, mode, batch, m, n, k
  do i = 1, 3
    open (newunit=files(i), file=words(7 + i), access="stream")
  end do
  do i = 1, batch
    if (bytes == 4) then
      block
        real(real32), allocatable :: a(:, :), b(:, :)
        include "product.inc"
      end block
    else
      block
        real(real64), allocatable :: a(:, :), b(:, :)
        include "product.inc"
      end block
    end if
  end do
end program
