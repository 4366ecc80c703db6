# A sparse matrix times a vector: the Laplacian on a cube of side n. Ranks share the rows, and
# exchange the elements of x along their faces. For your own matrix, give `a: {file: matrix.mtx}`
# and leave n out.
kernel: spmv
a: {pattern: stencil, points: [7, 27]}
n: 64
sum: [naive, pairwise, kahan, double, exact, blas]
