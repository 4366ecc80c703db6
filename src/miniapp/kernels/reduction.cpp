#include "miniapp/kernels/spaces.hpp"
#include "samesum/reduce.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/reduce.hpp"
#endif

namespace miniapp {

template <class T>
Index run_reduction(const Call& call) {
  *call.result.data<T>() = dispatch(call, [&](const auto& space, auto mode) -> T {
    const auto x = view_of<const T*, 1>(space, call.a);
    const auto y = view_of<const T*, 1>(space, call.b);
    const bool is_dot = call.kernel == Kernel::dot;
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      MPI_Comm comm = call.partition->grid().all();
      return is_dot ? samesum::mpi::dot(comm, space, x, y, mode)
                    : samesum::mpi::sum(comm, space, x, mode);
    }
#endif
    return is_dot ? samesum::dot(space, x, y, mode) : samesum::sum(space, x, mode);
  });
  return 0;
}

template Index run_reduction<MINIAPP_REAL>(const Call&);

}  // namespace miniapp
