# How error grows with the number of terms and with the condition, and what accuracy costs.
#   miniapp inputs/accuracy.yaml && miniapp report accuracy.h5 -o accuracy.html
kernel: [integrate, dot]
n: [1e3, 1e4, 1e5, 1e6, 1e7]
precision: [f32, f64]
sum: [naive, pairwise, kahan, double, exact]

integrand: 4 / (1 + x*x)
interval: [0, 1]
integral: pi

data:
  - uniform
  - {pattern: ill_conditioned, condition: [1e2, 1e6, 1e10, 1e15, 1e20, 1e25, 1e30, 1e35, 1e40]}
