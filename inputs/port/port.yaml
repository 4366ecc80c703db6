# y = A * x was ported from MATLAB to C, and then to a GPU, and the three results differ.
# Which differences are rounding? docs/tutorial.md walks through it.
kernel: matvec
a: {file: problem.mat, name: A}
b: {file: problem.mat, name: x}
judge:
  - {file: matlab.csv}
  - {file: c.npy}
  - {file: gpu.npy}
