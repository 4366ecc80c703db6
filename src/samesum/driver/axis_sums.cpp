// Sums along some of a field's axes.

#include <algorithm>

#include "samesum/core/environment.hpp"
#include "samesum/driver/driver.hpp"
#include "samesum/driver/field_axes.hpp"
#include "samesum/exact_accumulator.hpp"

namespace samesum::detail {
namespace {

/// A field cut into lines, one for each place on the axes that are kept.
template <Real T>
struct Lines {
  Lines(const FieldTerms<T>& field, AxisSet summed, bool may_reorder) : starts(field), line(field) {
    starts.rank = line.rank = 0;
    for (int a = 0; a < field.rank; ++a) {
      FieldTerms<T>& part = (summed >> a & 1) != 0 ? line : starts;
      part.axes[part.rank++] = field.axes[a];
    }
    simplify(line, may_reorder && starts.size() > 0);
    starts.values = line.values;
    starts.weights = line.weights;
    starts.mask = line.mask;
  }

  /// All the terms, line after line.
  [[nodiscard]] FieldTerms<T> in_turn() const {
    FieldTerms<T> all = starts;
    for (int a = 0; a < line.rank; ++a) {
      if (line.axes[a].extent != 1) all.axes[all.rank++] = line.axes[a];
    }
    simplify(all, false);
    return all;
  }

  FieldTerms<T> starts;
  FieldTerms<T> line;
};

template <Real T>
std::string axis_complaint(const FieldOperand<T>& field, AxisSet summed) {
  if (!field.complaint.empty() || summed >> field.terms.rank == 0) return field.complaint;
  return "there is no such axis in an array of rank " + std::to_string(field.terms.rank);
}

/// Sums along axes are matvecs with a vector of ones, or of weights, and have their order.
template <Real T>
class AxisSums {
 public:
  AxisSums(const Driver<T>& driver, const Lines<T>& lines)
      : driver_(driver), arena_(driver.engine.arena()), lines_(lines), length_(lines.line.size()) {}

  /// Writes the sums in row-major order.
  void write(T* sums) {
    const Arena::Scope scope(arena_);
    T* const one = arena_.take<T>(1);
    const T value = 1;
    driver_.engine.upload(&value, one, 1);
    ones_ = {one, length_, 1, 0, 1};
    simplify(lines_.starts, false);
    is_a_matrix() ? write_in_place(sums) : write_from_copies(sums);
  }

 private:
  [[nodiscard]] bool is_a_matrix() const {
    const FieldTerms<T>& starts = lines_.starts;
    return lines_.line.rank == 1 && starts.mask == nullptr &&
           (!starts.has_weights || starts.axes[starts.rank - 1].stride.weight == 0);
  }

  /// The last axis that is kept gives the rows, and the one before it a batch.
  void write_in_place(T* sums) const {
    const FieldTerms<T>& starts = lines_.starts;
    const Offsets& step = lines_.line.axes[0].stride;
    const Axis rows = starts.axes[starts.rank - 1];
    const Axis items = starts.rank > 1 ? starts.axes[starts.rank - 2] : Axis{1, {}};
    for (Index done = 0; done < starts.size(); done += items.extent * rows.extent) {
      const Offsets at = starts.offsets_of(done);
      Matrices<const T> x = ones_;
      if (starts.has_weights)
        x = {starts.weights + at.weight, length_, 1, step.weight, 1, 1, items.stride.weight};
      x.batch = items.extent;
      driver_.matvec(alone, {{starts.values + at.value, rows.extent, length_, rows.stride.value,
                              step.value, items.extent, items.stride.value},
                             x,
                             {{sums + done, rows.extent, 1, 1, 1, items.extent, rows.extent}}});
    }
  }

  /// Copies a few lines at a time, with zeros for what is masked. A line with weights of its own is
  /// an item of a batch.
  void write_from_copies(T* sums) const {
    const FieldTerms<T> all = lines_.in_turn();
    const Terms<T> terms = terms_of(all);
    const Range lines{0, lines_.starts.size()};
    const Index together = std::clamp<Index>(
        driver_.engine.terms_worth_staging() / larger<Index>(length_, 1), 1, lines.count);
    T* const a = arena_.take<T>(together * length_);
    T* const b = arena_.take<T>(terms.factors == 2 ? together * length_ : 0);
    for (Index done = 0; done < lines.count; done += together) {
      const Index count = lines.slice(done, together).count;
      driver_.engine.copy_terms(terms, {done * length_, count * length_}, a, b);
      if (terms.factors == 1) {
        driver_.matvec(alone,
                       {{a, count, length_, length_, 1}, ones_, {{sums + done, count, 1, 1, 1}}});
      } else {
        driver_.matvec(alone, {{a, 1, length_, length_, 1, count, length_},
                               {b, length_, 1, 1, 1, count, length_},
                               {{sums + done, 1, 1, 1, 1, count, 1}}});
      }
    }
  }

  const Driver<T>& driver_;
  Arena& arena_;
  Lines<T> lines_;
  Index length_;
  Matrices<const T> ones_{};
};

}  // namespace

template <Real T>
void Driver<T>::sum_along(const FieldOperand<T>& field, AxisSet summed, T* out,
                          const Strides& out_array) const {
  alone.agree({function, axis_complaint(field, summed)});
  const Lines<T> lines(field.terms, summed, mode == Mode::exact);
  FieldOperand<T> output(out, out_array);
  FieldTerms<T>& places = output.terms;
  const auto same_extent = [](const Axis& a, const Axis& b) { return a.extent == b.extent; };
  if (!std::equal(places.axes, places.axes + places.rank, lines.starts.axes,
                  lines.starts.axes + lines.starts.rank, same_extent))
    alone.agree({function, "the sums are " + shape_text(lines.starts) + ", and the output " +
                               shape_text(places)});
  if (places.size() == 0) return;

  // The sums are taken in the order of the output in memory, which is then usually dense.
  Lines<T> sorted = lines;
  int order[most_axes];
  for (int a = 0; a < places.rank; ++a) order[a] = a;
  std::stable_sort(order, order + places.rank, [&](int a, int b) {
    return out_array.strides.data()[a] > out_array.strides.data()[b];
  });
  for (int a = 0; a < places.rank; ++a) {
    sorted.starts.axes[a] = lines.starts.axes[order[a]];
    places.axes[a] = {sorted.starts.axes[a].extent, {out_array.strides.data()[order[a]], 0, 0}};
  }
  simplify(places, false);
  if (places.rank == 1 && places.axes[0].stride.value == 1)
    return AxisSums<T>(*this, sorted).write(out);

  const Arena::Scope scope(engine.arena());
  T* const dense = engine.arena().template take<T>(places.size());
  AxisSums<T>(*this, sorted).write(dense);
  const Axis columns = places.axes[places.rank - 1];
  const Axis rows = places.rank > 1 ? places.axes[places.rank - 2] : Axis{1, {}};
  for (Index done = 0; done < places.size(); done += rows.extent * columns.extent) {
    engine.copy({dense + done, rows.extent, columns.extent, columns.extent, 1},
                {out + places.offsets_of(done).value, rows.extent, columns.extent,
                 rows.stride.value, columns.stride.value});
  }
  engine.finish();
}

template <Real T>
void Driver<T>::accumulate(const FieldOperand<T>& field, AxisSet summed,
                           std::span<ExactAccumulator<T>> totals) const {
  alone.agree({function, axis_complaint(field, summed)});
  const Lines<T> lines(field.terms, summed, true);
  if (lines.starts.size() != std::ssize(totals)) {
    alone.agree({function, "there are " + std::to_string(lines.starts.size()) + " sums, and " +
                               std::to_string(totals.size()) + " accumulators"});
  }
  const FieldTerms<T> all = lines.in_turn();
  in_default_environment([&] {
    engine.add_lines_exactly(
        terms_of(all), std::ssize(totals),
        lines.line.size(), [&](Index i) -> auto& { return totals.data()[i].held(); });
  });
}

#define SAMESUM_INSTANTIATE(T)                                                                   \
  template void Driver<T>::sum_along(const FieldOperand<T>&, AxisSet, T*, const Strides&) const; \
  template void Driver<T>::accumulate(const FieldOperand<T>&, AxisSet,                           \
                                      std::span<ExactAccumulator<T>>) const;
SAMESUM_INSTANTIATE(float)
SAMESUM_INSTANTIATE(double)

}  // namespace samesum::detail
