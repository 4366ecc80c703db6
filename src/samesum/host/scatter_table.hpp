#pragma once
// One worker's self-checking sums for a run of outputs.
//
// Terms may meet in any output, so their additions cannot be SIMD. But a two-sum needs only the
// term and the value that it met. So a block of terms is added by the plain loop, which notes those
// values, and SIMD then works out what each addition lost. That is nearly always nothing: a float
// is added as a double, and a double as two halves to two doubles, so each has 26 bits to spare.

#include <algorithm>
#include <vector>

#include "samesum/core/accumulators/self_checking.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/host/sparse_engine.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Calls f with a function from a term's number to its index. The usual layouts get loops of their
/// own, which the compiler can vectorise.
template <class F>
SAMESUM_HOST_INLINE void with_reader(const Indices& index, const F& f) {
  const auto contiguous = [&]<class I>(I) SAMESUM_INLINE_LAMBDA {
    f([bytes = static_cast<const char*>(index.data), base = index.base](Index i) {
      I value;
      memcpy(&value, bytes + i * Index{sizeof(I)}, sizeof(I));
      return static_cast<Index>(static_cast<std::uint64_t>(Index{value}) - base);
    });
  };
  if (index.stride == 1 && index.bytes == 8) return contiguous(std::int64_t{});
  if (index.stride == 1 && index.bytes == 4)
    return index.is_signed ? contiguous(std::int32_t{}) : contiguous(std::uint32_t{});
  f([index](Index i) { return index[i]; });
}

class ScatterTable {
 public:
  using State = SelfCheckingOf<Value>;
  using V = Pack<double>;

  /// Tables start and end at multiples of so many outputs.
  static constexpr Index group = 64;

  /// `memory` has room for a State for each output. Its last part holds the residues, and is
  /// touched only for the groups that have one.
  ScatterTable(Range outputs, double* memory)
      : outputs_(outputs),
        sums_(memory),
        residues_(memory + outputs.count * words),
        has_residues_(static_cast<std::size_t>(outputs.count / group)) {}

  [[nodiscard]] Range outputs() const { return outputs_; }

  /// Makes the table the sums of these terms. Returns false if an index is not an output's.
  bool fill(const Scatter<Value>& scatter, Range terms) {
    const V empty = generate<V>([](int l) { return l % words == 0 ? -0.0 : 0.0; });
    for (double *at = sums_, *end = residues_; at < end; at += width<V>) store(at, empty);
    Block block;
    Index next = terms.first;
    const auto take = [&](auto count) SAMESUM_INLINE_LAMBDA {
      if (!block.read(scatter, next, count, outputs_.first)) return false;
      if (block.add_to(sums_, count))
        keep_losses(block, {&scatter.values[next], count, scatter.values.stride});
      return true;
    };
    for (; next + Block::capacity <= terms.end(); next += Block::capacity) {
      if (!take(std::integral_constant<int, Block::capacity>{})) return false;
    }
    return next == terms.end() || take(static_cast<int>(terms.end() - next));
  }

  /// Of a pack of outputs. The sum is -0 exactly where no term came.
  [[nodiscard]] SAMESUM_HOST_INLINE Packed<State> states_from(Index output) const {
    const auto place = static_cast<std::size_t>(output - outputs_.first);
    const double* const sums = sums_ + place * words;
    return from_words<Packed<State>>([&](int word) SAMESUM_INLINE_LAMBDA {
      if (word < words) return generate<V>([&](int l) { return sums[l * words + word]; });
      return has_residues_[place / group] != 0 ? load<V>(residues_ + place) : V{};
    });
  }

  /// If nothing has, a sum that is not finite is that of its output's Infs and NaNs.
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }
  [[nodiscard]] double sum_of(Index output) const {
    return sums_[(output - outputs_.first) * words];
  }

 private:
  /// A state's words but the residue.
  static constexpr int words = word_count<State> - 1;
  using Words = Vector<double, words>;

  struct alignas(tuning::cache_line) Block {
    static constexpr int capacity = 128;

    /// Of each term's first word among the sums.
    Index places[capacity];
    double parts[capacity * words];
    double met[capacity * words];

    template <class Count>
    SAMESUM_HOST_INLINE bool read(const Scatter<Value>& scatter, Index first, Count count,
                                  Index first_output) {
      const Index last_output = scatter.out.count - 1;
      std::uint64_t signs = 0;
      with_reader(scatter.index, [&](const auto& index) SAMESUM_INLINE_LAMBDA {
        for (int i = 0; i < count; ++i) {
          const auto output = static_cast<std::uint64_t>(index(first + i));
          signs |= output | (last_output - output);
          places[i] = static_cast<Index>((output - first_output) * words);
        }
      });
      const Value* const values = &scatter.values[first];
      if (const Index stride = scatter.values.stride; stride == 1) {
        for (int i = 0; i < count; ++i) split(i, values[i]);
      } else {
        for (int i = 0; i < count; ++i) split(i, values[i * stride]);
      }
      for (int i = count * words; i % width<V> != 0; ++i) parts[i] = met[i] = 0;
      // The next block's loads come in a burst, which the hardware does not foresee.
      constexpr int line = tuning::cache_line;
      const Index index_bytes = scatter.index.bytes;
      for (int byte = 0; byte < capacity * int{sizeof(Value)}; byte += line)
        prefetch(values, 2 * capacity * Index{sizeof(Value)} + byte);
      for (int byte = 0; byte < capacity * index_bytes; byte += line)
        prefetch(scatter.index.data, (first + 2 * capacity) * index_bytes + byte);
      return static_cast<Index>(signs) >= 0;
    }

    /// Adding zero keeps the first part of a NaN a NaN, and any first part from being -0.
    SAMESUM_HOST_INLINE void split(int i, double term) {
      constexpr std::int64_t kept_bits = -(std::int64_t{1} << (words - 1) * 27);
      const double upper = bit_cast<double>(bit_cast<std::int64_t>(term + 0.0) & kept_bits);
      parts[i * words] = upper + 0.0;
      if constexpr (words == 2) parts[i * words + 1] = term - upper;
    }

    /// Replaces each part by what its addition lost, and says whether any lost something.
    template <class Count>
    SAMESUM_HOST_INLINE bool add_to(double* sums, Count count) {
      const int n = count;
      SAMESUM_UNROLL_BY(4)
      for (int i = 0; i < n; ++i) {
        double* const sum = sums + places[i];
        const Words before = load<Words>(sum);
        store(sum, before + load<Words>(parts + i * words));
        store(met + i * words, before);
      }
      Bits<V> losses{};
      for (int i = 0; i < n * words; i += width<V>) {
        V sum = load<V>(met + i);
        const V lost = accumulators::lost_in_adding(sum, load<V>(parts + i));
        store(parts + i, lost);
        losses |= bit_cast<Bits<V>>(lost);
      }
      return any(losses);
    }
  };

  /// What a first word lost goes to the second, and what a last word lost to the residue.
  SAMESUM_NOINLINE void keep_losses(const Block& block, Strided<const Value> terms) {
    double* const sums = sums_;
    double* const residues = residues_;
    std::uint8_t* const has_residues = has_residues_.data();
    for (Index i = 0; i < terms.count; ++i) {
      const double* const lost = block.parts + i * words;
      double residue = detail::abs(lost[words - 1]);
      if constexpr (words == 2)
        residue += detail::abs(accumulators::lost_in_adding(sums[block.places[i] + 1], lost[0]));
      if (!all_finite(residue)) [[unlikely]]
        has_overflowed_ |=
            all_finite(block.met[i * words]) && all_finite(terms[i]) && !all_finite(lost[0]);
      const std::size_t place = static_cast<std::size_t>(block.places[i]) / words;
      if (has_residues[place / group] == 0) [[unlikely]] {
        if (residue == 0) continue;
        has_residues[place / group] = 1;
        std::fill_n(residues + place / group * group, group, 0.0);
      }
      residues[place] += residue;
    }
  }

  Range outputs_;
  double* sums_;
  double* residues_;
  std::vector<std::uint8_t> has_residues_;
  bool has_overflowed_ = false;
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
