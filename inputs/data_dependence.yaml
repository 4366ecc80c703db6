# Does GEMM's speed depend on the values? The patterns take turns in the same buffers, in a new
# order each round, and each is compared with normal data. A second copy of normal is the control.
# On a GPU, give it time to heat up: --set n=8192 --set visit=2
kernel: gemm
n: 512
precision: f32
sum: blas
rounds: 20
visit: 0.25
data: [normal, uniform, zeros, ones, constant, integers, ternary, one_bit, sparse, checkerboard,
       sorted, truncated, subnormal, wide]
