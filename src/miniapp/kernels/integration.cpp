#include "miniapp/kernels/cpu_kernels.hpp"
#include "miniapp/kernels/interpreter.hpp"
#include "miniapp/kernels/spaces.hpp"
#include "samesum/reduce.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/reduce.hpp"
#endif

namespace miniapp {
namespace {

template <class T>
struct FormulaOnCpu {
  std::span<const Instruction> program;
  const CpuKernels<T>* kernels = &cpu_kernels<T>();

  T operator()(T x) const { return kernels->evaluate_one(program, x); }
  void evaluate(std::span<T> points) const { kernels->evaluate(program, points); }
};

template <class T, class Space, class F>
T integrate(const Space& space, const F& f, const Call& call) {
  const T a = call.integral->from.as<T>();
  const T b = call.integral->to.as<T>();
  const samesum::Mode mode = library_mode(call.mode);
#ifdef MINIAPP_WITH_MPI
  if (call.partition != nullptr)
    return samesum::mpi::integrate(call.partition->grid().all(), space, f, a, b, call.points, mode);
#endif
  return samesum::integrate(space, f, a, b, call.points, mode);
}

}  // namespace

Index run_integration(const Call& call) {
  const std::vector<Instruction>& program = call.integral->integrand.program;
  return store_scalar(call, [&]<class Space, class T>(const Space& space, const Views<Space, T>&) {
    if constexpr (is_host_space<Space>) {
      return integrate<T>(space, FormulaOnCpu<T>{program}, call);
    } else {
      const Interpreter<T> f{static_cast<const Instruction*>(call.program_on_device.get()),
                             static_cast<int>(program.size())};
      return integrate<T>(space, f, call);
    }
  });
}

}  // namespace miniapp
