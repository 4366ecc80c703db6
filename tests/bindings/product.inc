! One item of products.f90, in either kind. To Fortran, a row-major matrix is transposed.
allocate (a(k, m), b(n, k))
read (files(1)) a
if (words(1) /= "sum") read (files(2)) b
if (words(1) == "sum") write (files(3)) samesum_sum(a, mode=mode)
if (words(1) == "dot") write (files(3)) samesum_dot(a(:, 1), b(1, :), mode=mode)
if (words(1) == "matvec") write (files(3)) samesum_matmul(transpose(a), b(1, :), mode)
if (words(1) == "gemm") write (files(3)) samesum_matmul(b, a, mode)
