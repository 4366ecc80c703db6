#include "samesum/gemm.hpp"

#include <optional>

#include "miniapp/kernels/spaces.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/gemm.hpp"
#endif

namespace miniapp {

template <class T>
Index run_gemm(const Call& call) {
  const auto alpha = static_cast<T>(call.alpha);
  const auto beta = static_cast<T>(call.beta);
  std::optional<samesum::Workspace> own;
  if (const auto& sizes = call.blocking)
    own.emplace().blocking = {(*sizes)[0], (*sizes)[1], (*sizes)[2], (*sizes)[3], (*sizes)[4]};
  samesum::Workspace* const workspace = own ? &*own : nullptr;
  return dispatch(call, [&](const auto& space, auto mode) -> Index {
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      return samesum::mpi::gemm(call.partition->grid(), space, alpha,
                                view_of<const T**, 1, 2>(space, call.a),
                                view_of<const T**, 1, 2>(space, call.b), beta,
                                view_of<T**, 1, 2>(space, call.result), mode, workspace);
    }
#endif
    return samesum::gemm(space, alpha, view_of<const T***, 0, 1, 2>(space, call.a),
                         view_of<const T***, 0, 1, 2>(space, call.b), beta,
                         view_of<T***, 0, 1, 2>(space, call.result), mode, workspace);
  });
}

template Index run_gemm<MINIAPP_REAL>(const Call&);

}  // namespace miniapp
