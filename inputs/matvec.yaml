# A matrix times a vector, in both layouts. Each reproducible mode has one digest for the two.
kernel: matvec
n: 4096
precision: [f32, f64]
layout: [right, left]
sum: [naive, pairwise, kahan, double, exact, blas]
