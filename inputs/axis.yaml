# The sums of a matrix's columns, and of its rows. For a field of any rank, give `a: {file: F}` and
# leave m and n out.
kernel: sum
axis: [0, 1]
m: 3000
n: 2000
precision: f32
sum: [naive, pairwise, kahan, double, exact]
