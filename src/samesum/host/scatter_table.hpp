#pragma once
// One worker's self-checking sums for a run of outputs.
//
// Terms may meet in any output, so their additions cannot be SIMD. But a two-sum needs only the
// term and the value that it met. So a block of terms is added by the plain loop, which notes those
// values; SIMD then works out what each addition lost; and the losses are the terms of the next
// word. That is SelfChecking::add, with its steps in another order.

#include <algorithm>
#include <vector>

#include "samesum/core/accumulators/self_checking.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/host/sparse_engine.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Calls f with a function from a term's number to its index. The usual layouts get loops of their
/// own, which the compiler can vectorise.
template <class F>
void with_reader(const Indices& index, const F& f) {
  const auto contiguous = [&]<class I>(I) {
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

  /// A state's words but the residue, which is nearly always zero and so is kept apart.
  static constexpr int words = word_count<State> - 1;

  /// `memory` has room for `words` doubles for each output.
  ScatterTable(Range outputs, double* memory) : outputs_(outputs), sums_(memory) {}

  [[nodiscard]] Range outputs() const { return outputs_; }

  /// Makes the table the sums of these terms. Returns false if an index is not an output's.
  bool fill(const Scatter<Value>& scatter, Range terms) {
    const V empty = generate<V>([](int l) { return l % words == 0 ? -0.0 : 0.0; });
    for (Index i = 0; i < outputs_.count * words; i += width<V>) store(sums_ + i, empty);
    Block block;
    for (Index done = 0; done < terms.count; done += Block::capacity) {
      if (!block.read(scatter, terms.slice(done, Block::capacity), outputs_.first)) return false;
      bool has_lost = true;
      for (int word = 0; word < words && has_lost; ++word) has_lost = block.add_to(sums_ + word);
      if (!has_lost) continue;
      residues_.resize(static_cast<std::size_t>(outputs_.count));
      for (int i = 0; i < block.count; ++i)
        residues_.data()[block.places[i]] += detail::abs(block.terms[i]);
    }
    return true;
  }

  /// Of a pack of outputs. The sum is -0 exactly where no term came.
  [[nodiscard]] SAMESUM_HOST_INLINE Packed<State> states_from(Index output) const {
    const Index place = output - outputs_.first;
    const double* const sums = sums_ + place * words;
    return from_words<Packed<State>>([&](int word) SAMESUM_INLINE_LAMBDA {
      if (word < words) return generate<V>([&](int l) { return sums[l * words + word]; });
      return residues_.empty() ? V{} : load<V>(residues_.data() + place);
    });
  }

 private:
  struct alignas(tuning::cache_line) Block {
    static constexpr int capacity = 128;

    Index places[capacity];
    double terms[capacity];
    double met[capacity];
    int count;

    bool read(const Scatter<Value>& scatter, Range range, Index first_output) {
      const auto n = static_cast<int>(range.count);
      const Index last_output = scatter.out.count - 1;
      std::uint64_t signs = 0;
      with_reader(scatter.index, [&](const auto& index) {
        for (int i = 0; i < n; ++i) {
          const auto output = static_cast<std::uint64_t>(index(range.first + i));
          signs |= output | (last_output - output);
          places[i] = static_cast<Index>(output - first_output);
        }
      });
      const Strided<const Value> values{&scatter.values[range.first], n, scatter.values.stride};
      for (int i = 0; i < n; ++i) terms[i] = values[i] + 0.0;  // No term is -0.
      for (int i = n; i % width<V> != 0; ++i) terms[i] = met[i] = 0;
      count = n;
      return static_cast<Index>(signs) >= 0;
    }

    /// Replaces each term by what its addition lost, and says whether any lost something.
    bool add_to(double* word) {
      const int n = count;
      SAMESUM_UNROLL_BY(4)
      for (int i = 0; i < n; ++i) {
        double* const sum = word + places[i] * words;
        const double before = *sum;
        *sum = before + terms[i];
        met[i] = before;
      }
      Bits<V> losses{};
      for (int i = 0; i < n; i += width<V>) {
        V sum = load<V>(met + i);
        const V lost = accumulators::lost_in_adding(sum, load<V>(terms + i));
        store(terms + i, lost);
        losses |= bit_cast<Bits<V>>(lost);
      }
      return any(losses);
    }
  };

  Range outputs_;
  double* sums_;
  std::vector<double> residues_;
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
