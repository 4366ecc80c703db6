#pragma once
// Everything in the library that needs only Kokkos.

#include "samesum/bounds.hpp"
#include "samesum/cpu.hpp"
#include "samesum/exact_sum.hpp"
#include "samesum/gemm.hpp"
#include "samesum/math/error_function.hpp"
#include "samesum/math/exponential.hpp"
#include "samesum/math/trigonometric.hpp"
#include "samesum/matvec.hpp"
#include "samesum/reduce.hpp"
#include "samesum/scatter.hpp"
#include "samesum/simd.hpp"
#include "samesum/sparse.hpp"
