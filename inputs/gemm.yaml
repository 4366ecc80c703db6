# A matrix times a matrix, with every output measured against the correctly rounded one.
kernel: gemm
n: 1024
precision: [f32, f64]
sum: [naive, pairwise, kahan, double, exact, blas]
