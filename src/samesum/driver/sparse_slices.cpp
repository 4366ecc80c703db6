// Packs sorted rows into the slices of core/sparse_slices.hpp.

#include "samesum/core/sparse_slices.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "samesum/core/accumulators/sparse_multiples.hpp"
#include "samesum/driver/sparse_rows.hpp"

namespace samesum::detail {
namespace {

/// So many leaves are sorted by length together. More would save padding, and lose locality in x.
constexpr std::size_t leaves_sorted_together = 64 * std::size_t{slice_lanes};

// The most slots that consecutive rows may take for each entry. Diagonal slices need no gathers.
constexpr double slots_if_diagonal = 1.4;
constexpr double slots_if_gathered = 1.15;

struct Leaf {
  Range entries;
  Index target;
};

template <Real T>
class Slicer {
 public:
  explicit Slicer(const SortedRows<T>& rows) : rows_(rows) {
    steps.reserve(rows.entries.size() / slice_lanes * 9 / 8);
    for (Index row = 0; row < rows.rows();) {
      if (add_consecutive(row)) {
        row += slice_lanes;
      } else {
        set_aside(row++);
      }
    }
    flush(short_rows_, Destination::listed_outputs);
    flush(long_rows_, Destination::listed_nodes);
    plan_joins();
  }

  std::vector<Slice> slices;
  std::vector<Step<T>> steps;
  std::vector<std::int32_t> columns;
  std::vector<Index> targets;
  std::vector<Index> lane_of_leaf;
  std::vector<Join> joins;
  std::vector<Range> rounds;
  Index node_count = 0;

 private:
  using Lanes = std::array<Leaf, slice_lanes>;

  /// Makes a slice of the 16 rows from this one on, if that wastes little.
  bool add_consecutive(Index first) {
    // Trying at every row would cost 16 times as much where no rows fit.
    const Index output = rows_.output_of(first);
    if (output % slice_lanes != 0 || first + slice_lanes > rows_.rows() ||
        rows_.output_of(first + slice_lanes - 1) != output + slice_lanes - 1)
      return false;
    Lanes lanes;
    Index longest = 0;
    for (int l = 0; l < slice_lanes; ++l) {
      lanes[l] = {rows_.row(first + l), output + l};
      longest = larger(longest, rows_.row(first + l).count);
    }
    if (longest > order::leaf_terms) return false;
    const double mean =
        static_cast<double>(lanes.back().entries.end() - lanes.front().entries.first) / slice_lanes;
    const Slice slice = next_slice(output, slice_lanes, Destination::consecutive_outputs);
    const auto most_steps = static_cast<int>(mean * slots_if_diagonal + 1);
    if (add_diagonal(slice, lanes, smaller(most_steps, order::leaf_terms))) return true;
    if (static_cast<double>(longest) > mean * slots_if_gathered + 1) return false;
    add_gathered(slice, lanes);
    return true;
  }

  /// Each step takes the leftmost diagonal that still has an entry.
  bool add_diagonal(Slice slice, Lanes lanes, int most_steps) {
    constexpr Index none = std::numeric_limits<Index>::max();
    const auto diagonal_of = [&](int l) {
      const Range& left = lanes[l].entries;
      return left.count > 0 ? entry(left.first).column - l : none;
    };
    for (;; ++slice.steps) {
      Index diagonal = none;
      for (int l = 0; l < slice_lanes; ++l) diagonal = smaller(diagonal, diagonal_of(l));
      if (diagonal == none) break;
      if (slice.steps == most_steps || diagonal < 0 || diagonal + slice_lanes > rows_.columns) {
        steps.resize(static_cast<std::size_t>(slice.first_step));
        columns.resize(static_cast<std::size_t>(slice.first_column));
        return false;
      }
      columns.push_back(static_cast<std::int32_t>(diagonal));
      Step<T>& step = add_step();
      for (int l = 0; l < slice_lanes; ++l) {
        if (diagonal_of(l) != diagonal) continue;
        Range& left = lanes[l].entries;
        step.values[l] = value_of(left.first);
        left = left.slice(1, left.count);
      }
    }
    slice.is_diagonal = true;
    close(slice);
    return true;
  }

  /// Padding takes the longest lane's columns, whose elements of x are read anyway.
  void add_gathered(Slice slice, std::span<const Leaf> leaves) {
    const Range longest = std::max_element(leaves.begin(), leaves.end(), is_shorter)->entries;
    for (; slice.steps < longest.count; ++slice.steps) {
      Step<T>& step = add_step();
      for (int l = 0; l < slice_lanes; ++l) {
        const bool has_entry = l < slice.lanes && slice.steps < leaves[l].entries.count;
        const Index e = (has_entry ? leaves[l].entries : longest).first + slice.steps;
        columns.push_back(static_cast<std::int32_t>(entry(e).column));
        if (has_entry) step.values[l] = value_of(e);
      }
    }
    close(slice);
  }

  void close(Slice slice) {
    if (slice.steps > 0) {
      slice.has_small_multiples = accumulators::are_small_multiples<T>(
          {reinterpret_cast<const T*>(steps.data() + slice.first_step),
           std::size_t{slice.steps} * slice_lanes});
    }
    slices.push_back(slice);
  }

  void set_aside(Index row) {
    const Range entries = rows_.row(row);
    if (entries.count <= order::leaf_terms) {
      short_rows_.push_back({entries, rows_.output_of(row)});
      if (short_rows_.size() == leaves_sorted_together)
        flush(short_rows_, Destination::listed_outputs);
      return;
    }
    const Range leaves{node_count, ceil_div(entries.count, order::leaf_terms)};
    unjoined_.push_back({leaves, leaves, rows_.output_of(row)});
    for (Index done = 0; done < entries.count; done += order::leaf_terms) {
      long_rows_.push_back({entries.slice(done, order::leaf_terms), node_count++});
      if (long_rows_.size() == leaves_sorted_together) flush(long_rows_, Destination::listed_nodes);
    }
  }

  void flush(std::vector<Leaf>& leaves, Destination destination) {
    std::stable_sort(leaves.rbegin(), leaves.rend(), is_shorter);
    lane_of_leaf.resize(static_cast<std::size_t>(node_count));
    for (std::size_t done = 0; done < leaves.size(); done += slice_lanes) {
      const auto some =
          std::span(leaves).subspan(done, smaller<std::size_t>(leaves.size() - done, slice_lanes));
      const Slice slice = next_slice(std::ssize(targets), some.size(), destination);
      Index lane = std::ssize(slices) * slice_lanes;
      for (const Leaf& leaf : some) {
        targets.push_back(leaf.target);
        if (destination == Destination::listed_nodes) lane_of_leaf[leaf.target] = lane++;
      }
      add_gathered(slice, some);
    }
    leaves.clear();
  }

  void plan_joins() {
    while (!unjoined_.empty()) {
      const Index first_join = std::ssize(joins);
      for (Join root : std::exchange(unjoined_, {})) {
        if (root.children.count <= Join::most_children) {
          joins.push_back(root);
          continue;
        }
        const Index first_node = node_count;
        for (Index done = 0; done < root.children.count; done += Join::most_children)
          joins.push_back({root.children.slice(done, Join::most_children), {}, node_count++});
        root.children = {first_node, node_count - first_node};
        unjoined_.push_back(root);
      }
      rounds.push_back({first_join, std::ssize(joins) - first_join});
    }
  }

  [[nodiscard]] Slice next_slice(Index target, std::size_t lanes, Destination destination) const {
    return {.first_step = std::ssize(steps),
            .first_column = std::ssize(columns),
            .first_target = target,
            .steps = 0,
            .lanes = static_cast<std::uint8_t>(lanes),
            .is_diagonal = false,
            .has_small_multiples = false,
            .destination = destination};
  }

  Step<T>& add_step() {
    Step<T>& step = steps.emplace_back();
    std::fill_n(step.values, slice_lanes, -T{0});
    return step;
  }

  [[nodiscard]] const auto& entry(Index e) const { return rows_.entries[e]; }
  [[nodiscard]] T value_of(Index e) const {
    return is_negative_zero(entry(e).value) ? T{0} : entry(e).value;
  }

  static constexpr auto is_shorter = [](const Leaf& a, const Leaf& b) {
    return a.entries.count < b.entries.count;
  };

  const SortedRows<T>& rows_;
  std::vector<Leaf> short_rows_;
  std::vector<Leaf> long_rows_;
  /// The roots of long rows, whose children may still be too many.
  std::vector<Join> unjoined_;
};

template <Real T>
class Slices final : public PackedRows<T> {
 public:
  Slices(SparseEngine<T>& engine, const SortedRows<T>& rows) {
    Slicer<T> made(rows);
    a_ = {rows.rows(),
          std::ssize(made.slices),
          std::ssize(made.steps),
          made.node_count,
          kept_.keep(engine, std::move(made.slices)),
          kept_.keep(engine, std::move(made.steps)),
          kept_.keep(engine, std::move(made.columns)),
          kept_.keep(engine, std::move(made.targets)),
          kept_.keep(engine, std::move(made.lane_of_leaf)),
          kept_.keep(engine, std::move(made.joins)),
          {}};
    std::copy(made.rounds.begin(), made.rounds.end(), a_.rounds);
  }

  Index multiply(SparseEngine<T>& engine, Mode mode, Strided<const T> x,
                 const Output<T>& out) const override {
    return a_.rows > 0 ? engine.multiply(mode, a_, x, out) : 0;
  }

 private:
  KeptArrays kept_;
  SlicedRows<T> a_;
};

}  // namespace

template <Real T>
std::shared_ptr<const PackedRows<T>> pack_in_slices(SparseEngine<T>& engine,
                                                    const SortedRows<T>& rows) {
  return std::make_shared<Slices<T>>(engine, rows);
}

template std::shared_ptr<const PackedRows<float>> pack_in_slices(SparseEngine<float>&,
                                                                 const SortedRows<float>&);
template std::shared_ptr<const PackedRows<double>> pack_in_slices(SparseEngine<double>&,
                                                                  const SortedRows<double>&);

}  // namespace samesum::detail
