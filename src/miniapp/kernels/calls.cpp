// The library's function for each kernel over dense arrays, in one process or on the call's ranks.

#include "miniapp/kernels/spaces.hpp"
#include "samesum/gemm.hpp"
#include "samesum/matvec.hpp"
#include "samesum/reduce.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/gemm.hpp"
#include "samesum/mpi/matvec.hpp"
#include "samesum/mpi/reduce.hpp"
#endif

namespace miniapp {

Index run_sum(const Call& call) {
  return store_scalar(call, [&](const auto& space, const auto& on) {
    const samesum::Mode mode = library_mode(call.mode);
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr)
      return samesum::mpi::sum(call.partition->grid().all(), space, on.vector(call.a), mode);
#endif
    return samesum::sum(space, on.vector(call.a), mode);
  });
}

Index run_sum_along(const Call& call) {
  return with_views(call, [&](const auto& space, const auto& on) {
    samesum::sum_along(space, on.matrices(call.a), 1, on.rows(call.result),
                       library_mode(call.mode));
    return Index{0};
  });
}

Index run_dot(const Call& call) {
  return store_scalar(call, [&](const auto& space, const auto& on) {
    const samesum::Mode mode = library_mode(call.mode);
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      return samesum::mpi::dot(call.partition->grid().all(), space, on.vector(call.a),
                               on.vector(call.b), mode);
    }
#endif
    return samesum::dot(space, on.vector(call.a), on.vector(call.b), mode);
  });
}

Index run_matvec(const Call& call) {
  return with_views(call, [&](const auto& space, const auto& on) {
    const samesum::Mode mode = library_mode(call.mode);
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      return samesum::mpi::matvec(call.partition->grid().same_row(), space, on.matrix(call.a),
                                  on.vector(call.b), on.vector(call.result), mode, call.workspace);
    }
#endif
    return samesum::matvec(space, on.matrices(call.a), on.vectors(call.b), on.vectors(call.result),
                           mode, call.workspace);
  });
}

Index run_gemm(const Call& call) {
  return with_views(call, [&](const auto& space, const auto& on) {
    const samesum::Mode mode = library_mode(call.mode);
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      return samesum::mpi::gemm(call.partition->grid(), space, on.matrix(call.a), on.matrix(call.b),
                                on.matrix(call.result), mode, call.workspace);
    }
#endif
    return samesum::gemm(space, on.matrices(call.a), on.matrices(call.b), on.matrices(call.result),
                         mode, call.workspace);
  });
}

}  // namespace miniapp
