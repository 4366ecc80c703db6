#include "miniapp/kernels/interpreter.hpp"
#include "miniapp/kernels/spaces.hpp"
#include "samesum/reduce.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/reduce.hpp"
#endif

namespace miniapp {

template <class T>
Index run_integration(const Call& call) {
  const std::vector<Instruction>& program = call.integral->integrand.program;
  Interpreter<T> f{program.data(), static_cast<int>(program.size())};
  const samesum::detail::WorkspaceLease room;
  if (is_device(call.target.backend)) {
    const samesum::detail::Teams<Kokkos::DefaultExecutionSpace> device{};
    auto* const on_device =
        device.reserve<Instruction>(*room, samesum::detail::Use::staging, f.length);
    device.upload(f.program, on_device, f.length);
    f.program = on_device;
  }
  const T a = call.integral->from.as<T>();
  const T b = call.integral->to.as<T>();
  *call.result.data<T>() = dispatch(call, [&](const auto& space, auto mode) -> T {
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      return samesum::mpi::integrate(call.partition->grid().all(), space, f, a, b, call.points,
                                     mode);
    }
#endif
    return samesum::integrate(space, f, a, b, call.points, mode);
  });
  return 0;
}

template <class T>
T evaluate_in(const Formula& formula, T x) {
  return samesum::detail::in_default_environment([&] {
    return Interpreter<T>{formula.program.data(), static_cast<int>(formula.program.size())}(x);
  });
}

template Index run_integration<MINIAPP_REAL>(const Call&);
template MINIAPP_REAL evaluate_in(const Formula&, MINIAPP_REAL);

}  // namespace miniapp
