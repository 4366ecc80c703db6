#include "miniapp/kernels/kernels.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "miniapp/kernels/cpu_kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/patterns/info.hpp"

namespace miniapp {
namespace {

struct Calls {
  Index (*library)(const Call&);
  Index (*blas)(const Call&) = nullptr;
};

#ifdef MINIAPP_WITH_BLAS
constexpr auto dense_blas = run_blas;
constexpr auto sparse_blas = run_sparse_blas;
#else
constexpr auto dense_blas = nullptr;
constexpr auto sparse_blas = nullptr;
#endif

/// In the order of the table of kernels.
constexpr Calls calls[] = {{run_integration},      {run_sum},
                           {run_dot, dense_blas},  {run_matvec, dense_blas},
                           {run_gemm, dense_blas}, {run_spmv, sparse_blas},
                           {run_sum_along}};
static_assert(std::size(calls) == std::size(kernel_table::rows));

Index execute_whole(const Call& call) {
  const Calls& known = calls[static_cast<int>(call.kernel)];
  const auto run = call.mode == Mode::blas ? known.blas : known.library;
  if (run == nullptr) throw std::logic_error("this build has no blas for " + name_of(call.kernel));
  return run(call);
}

/// Item `item` of a batch.
Tensor item_of(const Tensor& tensor, Index item) {
  Tensor one = tensor;
  one.block.count[0] = 1;
  one.storage = {tensor.storage,
                 tensor.data<char>() + item * tensor.strides[0] * bytes_of(tensor.precision)};
  return one;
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

samesum::WorkspaceBytes workspace_bytes(Call call) {
  if (has_sparse_matrix(call.kernel)) {
    // A plan cannot be measured before it is made. This allows for the indices, a sorted copy of
    // the entries, and two packed ones.
    const auto items = static_cast<std::size_t>(call.a.block.size() + call.result.block.size());
    return {56 * items, is_device(call.backend) ? 40 * items : 0};
  }
  if (!has_matrices(call.kernel) || call.mode == Mode::blas) return {};
  samesum::Workspace workspace = samesum::Workspace::measuring();
  call.workspace = &workspace;
  // Ranks that work together take every item of a batch in the same way.
  if (call.partition != nullptr)
    call.result.block.count[0] = std::min<Index>(call.result.block.count[0], 1);
  execute(call);
  return workspace.bytes();
}

void set_integral(Call& call, const Integral& integral) {
  call.integral = &integral;
  const std::vector<Instruction>& program = integral.integrand.program;
  if (is_device(call.backend))
    call.program_on_device = copy_to_device(std::as_bytes(std::span(program)));
}

Loaded load_sparse(Call& call, const SparseMatrix& matrix, const Tensor& values) {
  const Index first = call.result.block.first[1];
  const Index count = call.result.block.count[1];
  call.plan.reset();
  const auto rows = std::make_shared<SparseRows>();
  call.rows = rows;
  rows->starts.resize(static_cast<std::size_t>(count + 1));
  rows->columns.reserve(static_cast<std::size_t>(values.block.size()));
  Loaded loaded;
  with_precision(values.precision, [&]<class T>(T) {
    matrix.visit(first, first + count, [&](Index row, Index column, double value) {
      const T converted = values.data<T>()[rows->columns.size()] = static_cast<T>(value);
      rows->columns.push_back(column);
      ++rows->starts[static_cast<std::size_t>(row - first + 1)];
      loaded.changed += std::islessgreater(converted, value) ? 1 : 0;
      loaded.digest +=
          digest_element(row, digest_element(column, std::bit_cast<Digest>(double{converted})));
    });
  });
  std::partial_sum(rows->starts.begin(), rows->starts.end(), rows->starts.begin());
  return loaded;
}

Call describe_call(Backend backend, const Problem& problem, Layout layout,
                   const std::array<Block, 3>& blocks) {
  const auto tensor_on = [&](const Block& block, bool on_device) {
    return Tensor{block, dense_strides(block.count, layout), problem.precision, on_device, nullptr};
  };
  Call call;
  call.backend = backend;
  call.kernel = problem.kernel;
  call.a = tensor_on(blocks[0], is_device(backend));
  call.b = tensor_on(blocks[1], is_device(backend));
  if (problem.a.is_shared) call.a.strides[0] = 0;
  if (problem.b.is_shared) call.b.strides[0] = 0;
  call.result = tensor_on(blocks[2], is_device(backend) && writes_array(problem.kernel));
  call.points = problem.n;
  return call;
}

Call allocate_call(Backend backend, const Problem& problem, Layout layout,
                   const std::array<Block, 3>& blocks) {
  Call call = describe_call(backend, problem, layout, blocks);
  for (const auto& [label, tensor] :
       {std::pair("a", &call.a), std::pair("b", &call.b), std::pair("result", &call.result)}) {
    tensor->storage =
        allocate(label, tensor->block, tensor->precision, layout, tensor->on_device).storage;
  }
  if (problem.integral) set_integral(call, *problem.integral);
  return call;
}

Call prepare_alone(Backend backend, const Problem& problem, Layout layout) {
  Call call = allocate_call(backend, problem, layout,
                            {Block::all_of(problem.a_extents()), Block::all_of(problem.b_extents()),
                             Block::all_of(problem.result_extents())});
  if (problem.a.sparse) {
    const Tensor values = host_twin(call.a);
    load_sparse(call, *problem.a.sparse, values);
    copy(values, call.a);
  } else {
    generate(backend, problem, 0, call.a);
  }
  generate(backend, problem, 1, call.b);
  return call;
}

Operand pattern_operand(const std::string& name) {
  std::vector<std::string> valid;
  for (const patterns::Info& info : patterns::all()) {
    if (info.name == lower_case(name))
      return {info.name, {static_cast<int>(valid.size()), info.parameter.usual}, nullptr};
    valid.emplace_back(info.name);
  }
  if (lower_case(name) == stencil_name) return stencil_operand(7);
  valid.emplace_back(stencil_name);
  throw InputError(unknown_name("pattern", name, valid));
}

Constant evaluate(const Formula& formula, Constant x) {
  return samesum::simd::in_default_environment([&] {
    return Constant{cpu_kernels<double>().evaluate_one(formula.program, x.f64),
                    cpu_kernels<float>().evaluate_one(formula.program, x.f32)};
  });
}

samesum::ErrorBound error_bound(Mode mode, const Problem& problem) {
  return with_precision(problem.precision, [&]<class T>(T) {
    return samesum::error_bound<T>(problem.terms(), has_products(problem.kernel),
                                   library_mode(mode));
  });
}

}  // namespace miniapp
