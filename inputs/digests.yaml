# For scripts/scaling: naive changes with the ranks and threads, and the other modes do not.
kernel: dot
n: 2e7
precision: f32
sum: [naive, pairwise, kahan, double, exact]
