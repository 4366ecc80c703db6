#include "samesum/matvec.hpp"

#include "miniapp/kernels/spaces.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/matvec.hpp"
#endif

namespace miniapp {

template <class T>
Index run_matvec(const Call& call) {
  const auto alpha = static_cast<T>(call.alpha);
  const auto beta = static_cast<T>(call.beta);
  return dispatch(call, [&](const auto& space, auto mode) -> Index {
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      return samesum::mpi::matvec(
          call.partition->grid().same_row(), space, alpha, view_of<const T**, 1, 2>(space, call.a),
          view_of<const T*, 1>(space, call.b), beta, view_of<T*, 1>(space, call.result), mode);
    }
#endif
    return samesum::matvec(space, alpha, view_of<const T***, 0, 1, 2>(space, call.a),
                           view_of<const T**, 0, 1>(space, call.b), beta,
                           view_of<T**, 0, 1>(space, call.result), mode);
  });
}

template Index run_matvec<MINIAPP_REAL>(const Call&);

}  // namespace miniapp
