#include "samesum/mpi/grid.hpp"

#include <string>

#include "samesum/mpi/ranks.hpp"
#include "samesum/order.hpp"

namespace samesum::mpi {
namespace {

using detail::ceil_div;

template <class Cost>
GridShape cheapest(int ranks, const Cost& cost) {
  GridShape best{ranks, 1};
  for (int factor = 1; factor <= ranks / factor; ++factor) {
    if (ranks % factor != 0) continue;
    for (const GridShape shape :
         {GridShape{ranks / factor, factor}, GridShape{factor, ranks / factor}}) {
      if (cost(shape) < cost(best)) best = shape;
    }
  }
  return best;
}

}  // namespace

GridShape GridShape::for_gemm(int ranks, Index m, Index n) {
  return cheapest(
      ranks, [&](GridShape shape) { return ceil_div(m, shape.rows) + ceil_div(n, shape.columns); });
}

GridShape GridShape::for_matvec(int ranks, Index m, Index n) {
  return cheapest(ranks, [&](GridShape shape) {
    const auto height = static_cast<double>(ceil_div(m, shape.rows));
    const auto length =
        static_cast<double>(Range{0, n}.share(0, shape.columns, order::matvec_chunk<float>).count);
    // A rank reads its block and its piece of x. Joining a split row costs as much as many terms.
    constexpr double join_terms = 20000;
    return (height + 1) * length + (shape.columns > 1 ? height * join_terms : 0);
  });
}

Grid::Grid(MPI_Comm comm, GridShape shape) : shape_(shape), rank_(detail::Ranks(comm).rank()) {
  const detail::Ranks ranks(comm);
  std::string complaint;
  if (shape.rows < 1 || Index{shape.rows} * shape.columns != ranks.size()) {
    complaint = std::to_string(shape.rows) + " x " + std::to_string(shape.columns) + " is not " +
                std::to_string(ranks.size()) + " ranks";
  }
  ranks.agree({"samesum::mpi::Grid", complaint, {shape.rows, shape.columns}, "the grid's shape"});
  detail::check_mpi(MPI_Comm_dup(comm, &all_));
  detail::check_mpi(MPI_Comm_split(comm, row(), column(), &same_row_));
  detail::check_mpi(MPI_Comm_split(comm, column(), row(), &same_column_));
}

Grid::~Grid() {
  for (MPI_Comm* comm : {&same_column_, &same_row_, &all_}) detail::free_comm(*comm);
}

}  // namespace samesum::mpi
