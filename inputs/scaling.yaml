# A compute-bound problem for scripts/scaling, which runs it on several ranks and threads.
kernel: gemm
n: 1024
sum: [pairwise, exact]
repeats: 5
verify: false
store: false
