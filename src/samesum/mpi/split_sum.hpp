#pragma once
// A reduction whose terms are split among ranks in contiguous pieces.
//
// A chunk belongs to the rank that holds its first term. The terms before a rank's first chunk
// border, its head, go to the owner of that chunk, which may be several ranks back.

#include <algorithm>
#include <string>
#include <vector>

#include "samesum/detail/reduce.hpp"
#include "samesum/mpi/communication.hpp"

namespace samesum::detail {

template <class Terms>
struct CopyTerms {
  using Stage = StageFor<Terms, 1>;
  Terms terms;
  Index first;
  Stage* to;

  SAMESUM_INLINE void operator()(Index i) const { to[i].set(0, terms(first + i)); }
};

template <class Terms>
void copy_to_host(const Workers& /*workers*/, const Terms& terms, Range range,
                  StageFor<Terms, 1>* to) {
  for (Index i = 0; i < range.count; ++i) CopyTerms<Terms>{terms, range.first, to}(i);
}

template <class Space, class Terms>
void copy_to_host(const Teams<Space>& teams, const Terms& terms, Range range,
                  StageFor<Terms, 1>* to) {
  const WorkspaceLease workspace;
  auto* const on_device =
      teams.template reserve<StageFor<Terms, 1>>(*workspace, Use::staging, range.count);
  teams.for_each("samesum::ragged_end", range.count,
                 CopyTerms<Terms>{terms, range.first, on_device});
  teams.download(on_device, to, range.count);
}

/// The Peers of reduce_terms, for the ranks of a communicator.
class SplitSum {
 public:
  /// `on_borders` promises, on all ranks, that every piece starts at a chunk border.
  SplitSum(MPI_Comm comm, Placement place, bool on_borders)
      : comm_(comm), place_(place), on_borders_(on_borders) {}

  template <class Acc, class Engine, class Terms>
  [[nodiscard]] Acc ordered(const Engine& engine, const Terms& terms, Range range) const {
    constexpr Index chunk = order::reduce_chunk<ValueOf<Terms>>;
    const Range head = range.slice(0, round_up(place_.offset, chunk) - place_.offset);
    const Range owned = range.slice(head.count, range.count);
    const bool ends_the_sum = place_.offset + range.count == place_.total;
    const Range whole = owned.slice(0, ends_the_sum ? owned.count : owned.count / chunk * chunk);
    const Range tail = owned.slice(whole.count, owned.count);

    // The ends are exchanged first, so that no rank waits for another's whole piece.
    Acc last{};
    if (!on_borders_)
      last = finish_tail<Acc>(engine, terms, head, tail, place_.offset + tail.first - range.first,
                              owned.count > 0);
    Forest<Acc> forest =
        sum_chunks<Acc>(engine, terms, whole, ceil_div(place_.offset, chunk), ends_the_sum);
    if (tail.count > 0) forest.push(last);
    join_forests(comm_, &forest, 1);
    return forest.total();
  }

  void combine(accumulators::LongAccumulator& total) const { add_over_ranks(comm_, &total); }

  template <Real T>
  void combine(T& sum) const {
    communicate(sizeof(T), [&] {
      return MPI_Allreduce(MPI_IN_PLACE, &sum, 1, mpi_type<T>(), MPI_SUM, comm_);
    });
  }

 private:
  /// Sends the head away, and returns the sum of the chunk that the tail begins.
  template <class Acc, class Engine, class Terms>
  [[nodiscard]] Acc finish_tail(const Engine& engine, const Terms& terms, Range head, Range tail,
                                Index tail_offset, bool owns_a_chunk) const {
    using T = ValueOf<Terms>;
    using Term = StageFor<Terms, 1>;
    constexpr int chunk = order::reduce_chunk<T>;
    const int candidate = owns_a_chunk ? rank_in(comm_) : 0;
    int owner = 0;
    communicate(sizeof(int),
                [&] { return MPI_Exscan(&candidate, &owner, 1, MPI_INT, MPI_MAX, comm_); });

    // A message's tag is its place in the chunk. MPI guarantees tags up to 32767.
    std::vector<Term> sent(static_cast<std::size_t>(head.count));
    MPI_Request sending = MPI_REQUEST_NULL;
    if (head.count > 0) {
      copy_to_host(engine, terms, head, sent.data());
      const auto bytes = sent.size() * sizeof(Term);
      communicate(bytes, [&] {
        return MPI_Isend(sent.data(), static_cast<int>(bytes), MPI_BYTE, owner,
                         static_cast<int>(place_.offset % chunk), comm_, &sending);
      });
    }
    Acc sum{};
    if (tail.count > 0) {
      const Index count = smaller<Index>(chunk, place_.total - tail_offset);
      std::vector<Term> joined(static_cast<std::size_t>(count));
      copy_to_host(engine, terms, tail, joined.data());
      for (Index have = tail.count; have < count;)
        have += receive(joined.data() + have, have, count - have);
      StridedArrays<T, factors_of<Terms>> joined_terms{joined[0].arrays(), {}};
      std::fill_n(joined_terms.stride, factors_of<Terms>, factors_of<Terms>);
      sum = sum_chunks<Acc>(Workers(), joined_terms, {0, count}, 0, true).total();
    }
    communicate(0, [&] { return MPI_Wait(&sending, MPI_STATUS_IGNORE); });
    return sum;
  }

  template <class Term>
  Index receive(Term* to, Index place, Index room) const {
    MPI_Status status;
    communicate(0, [&] {
      return MPI_Recv(to, static_cast<int>(room * Index{sizeof(Term)}), MPI_BYTE, MPI_ANY_SOURCE,
                      static_cast<int>(place), comm_, &status);
    });
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return bytes / Index{sizeof(Term)};
  }

  MPI_Comm comm_;
  Placement place_;
  bool on_borders_;
};

/// Reduces this rank's n terms with the others', unless some rank has a complaint.
template <SumMode Mode, class Space, class Terms>
auto reduce_piece(MPI_Comm comm, const Space& space, Index n, const Terms& terms,
                  const std::string& complaint) {
  comm = private_copy(comm);
  const Placement place = place_among(comm, n);
  const bool is_ragged = n > 0 && place.offset % order::reduce_chunk<ValueOf<Terms>> != 0;
  const bool is_unusual = any_rank(comm, is_ragged || !complaint.empty());
  if (is_unusual) refuse_together(comm, complaint);
  return in_default_environment([&] {
    return reduce_terms<Mode>(SplitSum(comm, place, !is_unusual), engine_for(space), terms, {0, n});
  });
}

}  // namespace samesum::detail
