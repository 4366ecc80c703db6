! The global diagnostics of an ocean whose rows are split among the ranks, with a halo around each
! part. It prints the same bits on any number of ranks.
program ocean
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use samesum
  implicit none
  integer, parameter :: nx = 90, ny = 61, nz = 4
  real(real64), allocatable :: temperature(:, :, :), salinity(:, :, :), area(:, :), columns(:, :)
  logical, allocatable :: is_wet(:, :)
  type(samesum_accumulator) :: budgets(2)
  real(real64) :: totals(2), surface, norm
  integer :: rank, ranks, first, last, i, j, k

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  first = ny * rank / ranks + 1
  last = ny * (rank + 1) / ranks

  allocate (temperature(0:nx + 1, first - 1:last + 1, nz), source=huge(surface))
  allocate (salinity, source=temperature)
  allocate (area(nx, first:last), is_wet(nx, first:last))
  do concurrent(i=1:nx, j=first:last)
    area(i, j) = 1d9 * j * (ny + 1 - j) / 7
    is_wet(i, j) = mod(i * j, 7) /= 0
    temperature(i, j, :) = [(30d0 / (k + mod(i * j, 11)) - 2, k=1, nz)]
    salinity(i, j, :) = [(35 + 1d0 / (i + j + k), k=1, nz)]
  end do

  associate (t => temperature(1:nx, first:last, :), s => salinity(1:nx, first:last, :))
    surface = samesum_sum(area, mask=is_wet, comm=MPI_COMM_WORLD)
    columns = samesum_sum(t, dim=2, weights=area, mask=is_wet, comm=MPI_COMM_WORLD)
    ! The integer of `use mpi` serves as well.
    norm = samesum_norm2(t, comm=MPI_COMM_WORLD%MPI_VAL)

    ! Any number of fields cross the ranks together. The area and the mask serve every level.
    call samesum_accumulate(budgets(1), t, weights=area, mask=is_wet)
    call samesum_accumulate(budgets(2), s, weights=area, mask=is_wet)
    call samesum_totals(budgets, totals, comm=MPI_COMM_WORLD)
  end associate

  if (rank == 0) print "(a8, es24.16)", "surface", surface, "norm", norm, "column", columns(5, 2), &
    "heat", totals(1), "salt", totals(2)
  call MPI_Finalize()
end program
