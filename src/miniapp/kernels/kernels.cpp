#include "miniapp/kernels/kernels.hpp"

#include "miniapp/kernels/runtime.hpp"
#include "miniapp/kernels/spaces.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/patterns/info.hpp"

namespace miniapp {
namespace {

Index execute_whole(const Call& call) {
  if (call.mode == Mode::blas) {
#ifdef MINIAPP_WITH_BLAS
    return run_blas(call);
#else
    throw std::logic_error("blas is not built");
#endif
  }
  return with_precision(call.result.precision, [&](auto zero) {
    using T = decltype(zero);
    switch (call.kernel) {
      case Kernel::integrate:
        return run_integration<T>(call);
      case Kernel::matvec:
        return run_matvec<T>(call);
      case Kernel::gemm:
        return run_gemm<T>(call);
      default:
        return run_reduction<T>(call);
    }
  });
}

}  // namespace

Index execute(const Call& call) {
  if (!has_matrices(call.kernel)) return execute_whole(call);
  const Index items = call.result.block.count[0];
  if (call.partition == nullptr) {
    // A shared operand's batch stride of 0 repeats its one item.
    Call batch = call;
    batch.a.block.count[0] = batch.b.block.count[0] = items;
    return execute_whole(batch);
  }
  // Ranks that work together take a batch one item at a time.
  Index fallbacks = 0;
  Call one = call;
  for (Index item = 0; item < items; ++item) {
    one.a = item_of(call.a, item);
    one.b = item_of(call.b, item);
    one.result = item_of(call.result, item);
    fallbacks += execute_whole(one);
  }
  return fallbacks;
}

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const Backend backend : built_backends()) {
    all.push_back({backend});
    if (backend == Backend::openmp) all.push_back({backend, std::min(threads_of(backend), 8)});
  }
  return all;
}

Call allocate_call(Target target, const Problem& problem, Layout layout,
                   const std::array<Block, 3>& blocks) {
  const bool on_device = is_device(target.backend);
  Call call;
  call.target = target;
  call.kernel = problem.kernel;
  call.a = allocate("a", blocks[0], problem.precision, layout, on_device);
  call.b = allocate("b", blocks[1], problem.precision, layout, on_device);
  if (problem.a.is_shared) call.a.strides[0] = 0;
  if (problem.b.is_shared) call.b.strides[0] = 0;
  call.result = allocate("result", blocks[2], problem.precision, layout,
                         on_device && has_matrices(problem.kernel));
  call.integral = problem.integral.get();
  call.points = problem.n;
  return call;
}

Call prepare_alone(Target target, const Problem& problem, Layout layout) {
  Call call = allocate_call(target, problem, layout,
                            {Block::all_of(problem.a_extents()), Block::all_of(problem.b_extents()),
                             Block::all_of(problem.result_extents())});
  generate(target.backend, problem, 0, call.a);
  generate(target.backend, problem, 1, call.b);
  return call;
}

Operand pattern_operand(const std::string& name) {
  std::vector<std::string> valid;
  for (const patterns::Info& info : patterns::all()) {
    if (info.name == lower_case(name))
      return {info.name, {static_cast<int>(valid.size()), info.parameter.usual}, nullptr};
    valid.emplace_back(info.name);
  }
  throw InputError(unknown_name("pattern", name, valid));
}

Constant evaluate(const Formula& formula, Constant x) {
  return {evaluate_in(formula, x.f64), evaluate_in(formula, x.f32)};
}

samesum::ErrorBound error_bound(Mode mode, const Problem& problem) {
  return with_precision(problem.precision, [&](auto zero) {
    return with_mode(mode, [&](auto tag) {
      return samesum::error_bound<decltype(zero), decltype(tag)>(problem.terms(),
                                                                 has_products(problem.kernel));
    });
  });
}

}  // namespace miniapp
