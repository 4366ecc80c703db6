#pragma once
// Constants that affect speed on a CPU and never the bits. Those that do are in order.hpp.

#include "samesum/core/pack.hpp"

namespace samesum::detail::inline SAMESUM_TARGET::tuning {  // NOLINT(*-nested-namespaces)

/// The constants for AVX-512 were measured on Zen 5, and the others on Zen 3.
inline constexpr bool is_avx512 = pack_bytes == 64;

inline constexpr int cache_line = 64;
inline constexpr Index l2_bytes = Index{is_avx512 ? 1024 : 512} << 10;

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_registers = 16;
#endif

/// Below this many terms a thread costs more to wake than it saves.
inline constexpr Index terms_per_worker = 16384;

/// The same for terms that need only be loaded.
inline constexpr Index bytes_per_worker = Index{192} << 10;

/// Rows of lanes that a reduction adds between one load and one store of the lanes' state.
inline constexpr int rows_per_pass = 4;

/// Rows of lanes that it copies or computes at a time, where terms are not contiguous.
inline constexpr int staged_rows = 4;

/// Below this many terms, sampling some to guess an anchor costs more than it saves.
inline constexpr Index terms_worth_a_guess = 512;

/// A worker's operands of this size are taken to come from main memory.
inline constexpr Index streaming_bytes = Index{8} << 20;

/// How many streams a row-major matvec reads from memory.
inline constexpr int row_streams = 4;

/// The same for a reduction.
inline constexpr int reduction_streams = is_avx512 ? 1 : 4;

/// Past so many streams, the hardware loses track of them.
inline constexpr int most_streams = 28;

/// How many bytes ahead a stream is asked for.
inline constexpr int prefetch_distance = 256;

/// The same for a reduction's lone stream, a matrix's rows, and its columns.
inline constexpr int lone_stream_distance = 4096;
inline constexpr int row_distance = is_avx512 ? 2048 : prefetch_distance;
inline constexpr int column_distance = is_avx512 ? 1024 : prefetch_distance;

/// Cache lines that a certified sum takes from its streams at a turn.
inline constexpr int streamed_lines = 2;

/// Up to so many terms, ties are common, and several sums side by side are quicker than one alone.
inline constexpr int few_terms = 64;

/// Up to so many, a sum with directed rounding is quicker than a certificate.
inline constexpr int terms_without_certificate = is_avx512 ? 16 : 0;

/// A long self-checking sum looks at its residue after so many terms.
inline constexpr int self_checked_run = 256;

/// After a tile of short rows with a tie in every so many, so many tiles go without a certificate.
inline constexpr int rows_per_tie = is_avx512 ? 256 : 32;
inline constexpr int tiles_without_certificate = 31;

/// Terms that the exact fallback extracts at a time. They and their remainders stay in L1.
inline constexpr int extraction_block = 1024;

/// Past so many levels of a block, depositing its terms one by one is quicker.
inline constexpr int extraction_levels = 6 * pack_width<double>;

/// Multiply-adds of GEMM for which a thread is worth waking.
inline constexpr Index products_per_worker = Index{1} << 17;

/// With up to so many terms, a GEMM's sums are one leaf, and all of its packed B stays in cache.
inline constexpr Index gemm_few_terms = 64;

/// A certified leaf costs more to start and to merge, so it is longer where L2 has room.
inline constexpr int slabs_in_certified_leaf = l2_bytes / (512 << 10);

/// A strip of B with more bytes is not asked for ahead: its requests would stall the core.
inline constexpr Index prefetched_strip = Index{64} << 10;

/// Up to so many multiply-adds, packing costs more than it saves. Unpacked, `exact` has more to do
/// for each.
inline constexpr Index unpacked_products = 16384;
template <Real T>
inline constexpr Index unpacked_exact_products = (sizeof(T) == 4 ? 8192 : 1024) /
                                                 (is_avx512 ? 1 : 4);

/// The rows of a register tile of an unpacked product.
inline constexpr int unpacked_rows = 4;

/// Up to so many, directed rounding costs `exact` less than packing does.
template <Real T>
inline constexpr int unpacked_exact_rows = is_avx512 ? (sizeof(T) == 4 ? 4 : 2) : 0;

/// The items of a batch go together until they have so many elements.
inline constexpr Index gemm_elements_together = 16384;

/// From so many rows and columns on, `exact` samples a block to see if it all cancels.
inline constexpr Index side_worth_a_sample = 256;

/// A column-major matvec sweeps this many rows of so many columns at a time. Zen 5 reads eight
/// columns from memory a tenth slower than seven.
inline constexpr int matvec_tile_rows = 4096;
inline constexpr int matvec_columns_per_pass = is_avx512 ? 7 : 8;

/// It takes so many packs of each at a step, for sums of `Words` words.
template <int Words>
inline constexpr int column_packs = Words == 1 ? vector_registers / 8 : 2;

/// Up to so many columns, or bytes in a column, it takes a whole chunk of columns at once.
inline constexpr int matvec_few_columns = 64;
inline constexpr Index matvec_short_column = 256;

/// Up to this size, it is worth a second pass over each leaf to add it from an anchor.
inline constexpr Index two_pass_bytes = is_avx512 ? l2_bytes : streaming_bytes;

/// A row-major matvec follows its rows for so many chunks before it turns to others.
inline constexpr int matvec_chunks_per_pass = 8;

/// Rows of up to so many bytes spend most of their time outside the inner loop.
inline constexpr Index matvec_short_row = 512;

/// A row or column of so many bytes is a stream of its own.
inline constexpr Index matvec_long_line = 4096;

/// GEMM's register tile, in rows by packs, for a micro-kernel whose sums take `Words` registers.
/// The narrow one is for products with few columns or terms.
template <int Words, bool IsNarrow>
struct RegisterTile {
  static constexpr int packs = IsNarrow ? 1 : (vector_registers == 32 ? 3 : 2);
  static constexpr int wide_rows = vector_registers == 32 ? 8 / Words : (Words == 1 ? 6 : 2);
  static constexpr int rows = IsNarrow ? smaller(8, vector_registers / 2 / Words) : wide_rows;
};

}  // namespace samesum::detail::inline SAMESUM_TARGET::tuning
