#pragma once
// Work on host memory that may be shared among threads.

#include <algorithm>
#include <functional>

#include "miniapp/model/shape.hpp"

namespace miniapp {

using PieceOfWork = std::function<void(Index first, Index count)>;

/// Cuts `count` items into pieces of `piece`, and calls `work` for each, in any order or at once.
using ForEachPiece = void (*)(Index count, Index piece, const PieceOfWork& work);

/// Elements for which a thread is worth waking.
inline constexpr Index usual_piece = Index{1} << 15;

inline void on_this_thread(Index count, Index piece, const PieceOfWork& work) {
  for (Index first = 0; first < count; first += piece) work(first, std::min(piece, count - first));
}

}  // namespace miniapp
