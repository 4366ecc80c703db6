# Pi by the midpoint rule. More points should mean less error, but in f32 the naive sum stops
# growing once it dwarfs its terms. The other modes hold, with the same bits on any machine.
kernel: integrate
integrand: 4 / (1 + x*x)
interval: [0, 1]
integral: pi
n: [1e4, 1e6, 1e8]
precision: [f32, f64]
sum: [naive, pairwise, kahan, double, exact]
