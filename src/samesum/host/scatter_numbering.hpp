#pragma once

#include <bit>
#include <vector>

#include "samesum/core/sparse.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Finds every output that comes more than once, and about one in 20 of the others, in two bits for
/// each hash value.
class Repeats {
 public:
  explicit Repeats(Index count)
      : bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(16 * count + 63)))),
        words_(std::size_t{1} << (bits_ - 5)) {}

  void note(Index output) {
    const std::size_t slot = hashed(output, bits_);
    const std::uint64_t once = std::uint64_t{1} << slot % 32 * 2;
    words_[slot / 32] |= once | (words_[slot / 32] & once) << 1;
  }

  [[nodiscard]] bool may_repeat(Index output) const {
    const std::size_t slot = hashed(output, bits_);
    return (words_[slot / 32] >> slot % 32 * 2 & 2) != 0;
  }

 private:
  int bits_;
  std::vector<std::uint64_t> words_;
};

/// Numbers a few of many outputs from 0, as they come. It is a hash table with linear probing,
/// since std::unordered_map would take several times as long as all the rest of a scatter-add.
class Numbering {
 public:
  static constexpr Index absent = -1;

  /// It grows past `expected` if it must.
  explicit Numbering(Index expected) { make_room(expected); }

  Index number(Index output) {
    Index& number = numbers_[slot_of(output)];
    if (number != absent) return number;
    number = size();
    outputs_.push_back(output);
    if (2 * outputs_.size() > numbers_.size()) make_room(size());
    return size() - 1;
  }

  [[nodiscard]] Index find(Index output) const { return numbers_[slot_of(output)]; }
  [[nodiscard]] Index size() const { return std::ssize(outputs_); }
  [[nodiscard]] Index output(Index number) const { return outputs_[number]; }

 private:
  [[nodiscard]] std::size_t slot_of(Index wanted) const {
    std::size_t slot = hashed(wanted, bits_);
    while (numbers_[slot] != absent && output(numbers_[slot]) != wanted)
      slot = (slot + 1) & (numbers_.size() - 1);
    return slot;
  }

  void make_room(Index count) {
    bits_ = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(2 * count + 63)));
    numbers_.assign(std::size_t{1} << bits_, absent);
    for (Index number = 0; number < size(); ++number) numbers_[slot_of(output(number))] = number;
  }

  int bits_ = 0;
  std::vector<Index> numbers_;
  std::vector<Index> outputs_;
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
