#pragma once
// A 64-bit fingerprint of an array's bits. It is a sum over the elements, so ranks can each add
// their own in any order. docs/results.md defines it; it is part of the file format.

#include <atomic>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "miniapp/model/pieces.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp {

using Digest = std::uint64_t;

/// SplitMix64's finaliser, a bijection.
constexpr std::uint64_t scramble(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

constexpr Digest digest_element(Index index, std::uint64_t bits) {
  return scramble(bits + scramble(static_cast<std::uint64_t>(index) + 1));
}

/// This rank's part of the digest of a dense tensor on the host.
inline Digest digest_of(const Tensor& tensor, ForEachPiece for_each_piece = on_this_thread) {
  std::atomic<Digest> total = 0;
  with_precision(tensor.precision, [&]<class T>(T) {
    for_each_piece(tensor.block.size(), usual_piece, [&](Index first, Index count) {
      Digest sum = 0;
      tensor.for_each_run(first, count, [&](Index offset, Index run, Triple at, std::size_t axis) {
        const T* const values = tensor.data<T>() + offset;
        const Index start = tensor.block.index_of(at[0], at[1], at[2]);
        const Index step = axis == 2 ? 1 : tensor.block.whole[2];
        using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        for (Index i = 0; i < run; ++i)
          sum += digest_element(start + i * step, std::bit_cast<Bits>(values[i]));
      });
      total += sum;
    });
  });
  return total;
}

inline Digest digest_of(std::string_view text) {
  Digest sum = 0;
  Index index = 0;
  for (const char c : text) sum += digest_element(index++, static_cast<unsigned char>(c));
  return sum;
}

inline std::string to_hex(Digest digest) {
  std::string text;
  for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[(digest >> shift) & 15];
  return text;
}

}  // namespace miniapp
