#pragma once
// Matvec with a matrix's columns split among ranks. Ranks that hold different rows have nothing
// to exchange, and call samesum::matvec.

#include <string>
#include <vector>

#include "samesum/matvec.hpp"
#include "samesum/mpi/communication.hpp"

namespace samesum::detail {

/// Each row's total over all ranks. This rank's columns start at chunk `first_chunk`.
template <class Acc, class Engine, Real T>
std::vector<Acc> sum_split_rows(MPI_Comm comm, const Engine& engine, Workspace& workspace,
                                const Matrices<const T>& a, const Matrices<const T>& x,
                                Index first_chunk) {
  constexpr Index chunk = order::matvec_chunk<T>;
  std::vector<Forest<Acc>> forests(static_cast<std::size_t>(a.rows), Forest<Acc>(first_chunk));
  const Index end = first_chunk + ceil_div(a.columns, chunk);
  for (Index at = first_chunk; at < end;) {
    const int level = largest_level(at, end);
    const Range columns{(at - first_chunk) * chunk, chunk << level};
    const std::vector<Acc> nodes =
        sum_rows<Acc>(engine, workspace, a.with_columns(columns), x.with_rows(columns));
    for (std::size_t row = 0; row < nodes.size(); ++row) forests[row].push(nodes[row], level);
    at += Index{1} << level;
  }
  join_forests(comm, forests.data(), a.rows);
  std::vector<Acc> totals;
  totals.reserve(forests.size());
  for (const Forest<Acc>& forest : forests) totals.push_back(forest.total());
  return totals;
}

}  // namespace samesum::detail

namespace samesum::mpi {

/// Part `part` of `parts` of n columns, cut where matvec allows.
template <Real T>
Range share_of_columns(Index n, int part, int parts) {
  return Range{0, n}.share(part, parts, order::matvec_chunk<T>);
}

/// y = alpha A x + beta y, with the bits of samesum::matvec on the whole. Each rank passes its
/// share_of_columns of A and of x, and the whole of y. Returns how many rows needed the exact
/// fallback.
template <class Space, class A, class X, class Y, SumMode Mode = Exact>
Index matvec(MPI_Comm comm, const Space& space, detail::ElementOf<Y> alpha, const A& a, const X& x,
             detail::ElementOf<Y> beta, const Y& y, Mode mode = {},
             Workspace* workspace = nullptr) {
  using T = detail::ElementOf<Y>;
  static_assert(detail::rank_of<A> == 2 && detail::rank_of<X> == 1 && detail::rank_of<Y> == 1,
                "a has rank 2, and x and y rank 1");
  const int ranks = detail::size_of(comm);
  if (ranks == 1) return samesum::matvec(space, alpha, a, x, beta, y, mode, workspace);

  const auto product = detail::as_product<Mode, Space, 1>(alpha, a, x, beta, y);
  const Index rows = product.a.rows;
  const detail::Placement columns = detail::place_among(comm, product.a.columns);
  std::string complaint = detail::shape_mismatch(product.a, product.b, product.out.c);
  if (detail::place_among(comm, rows).total != rows * ranks)
    complaint = "the ranks have different numbers of rows";
  if (product.a.columns > 0 && columns.offset % order::matvec_chunk<T> != 0)
    complaint = "the columns are not cut as share_of_columns cuts them";
  detail::refuse_together(comm, complaint.empty() ? "" : "samesum::mpi::matvec: " + complaint);

  return detail::in_default_environment([&] {
    const auto engine = detail::engine_for(space);
    Index fallbacks = 0;
    if (columns.total == 0 || alpha == 0) {
      detail::write_empty_sums(engine, product.out);
      return fallbacks;
    }
    const detail::WorkspaceLease room(workspace);
    constexpr Index most_rows = 2048;  // at a time, to bound the forests' memory
    for (Index first = 0; first < rows; first += most_rows) {
      const auto part = product.with_rows({first, most_rows});
      const auto totals = detail::sum_split_rows<AccumulatorOf<Mode, T>>(
          comm, engine, *room, part.a, part.b,
          detail::ceil_div(columns.offset, order::matvec_chunk<T>));
      fallbacks += detail::finish_rows(
          engine, *room, part, totals,
          [&](accumulators::LongAccumulator& total) { detail::add_over_ranks(comm, &total); });
    }
    return fallbacks;
  });
}

/// y = A x.
template <class Space, class A, class X, class Y, SumMode Mode = Exact>
requires Kokkos::is_view<A>::value Index matvec(MPI_Comm comm, const Space& space, const A& a,
                                                const X& x, const Y& y, Mode mode = {},
                                                Workspace* workspace = nullptr) {
  return mpi::matvec(comm, space, 1, a, x, 0, y, mode, workspace);
}

}  // namespace samesum::mpi
