#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "samesum/core/compiler.hpp"

namespace samesum::detail {

/// A stack of buffers in one kind of memory. A buffer that is given back is kept, so a call that is
/// repeated allocates nothing.
class Arena {
 public:
  /// Returns memory that is aligned to a cache line.
  using Allocate = std::function<std::shared_ptr<void>(std::size_t bytes)>;

  /// Without a way to allocate, it only counts, and hands out null.
  explicit Arena(Allocate allocate = {}) : allocate_(std::move(allocate)) {}

  void allocate_with(Allocate allocate) { allocate_ = std::move(allocate); }

  /// Room for `count` uninitialised T, until the innermost Scope ends.
  template <class T>
  T* take(Index count) {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (taken_ == buffers_.size() || bytes > buffers_[taken_].bytes) grow(bytes);
    return static_cast<T*>(buffers_[taken_++].data.get());
  }

  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), taken_(arena.taken_) {}
    ~Scope() { arena_.taken_ = taken_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Arena& arena_;
    std::size_t taken_;
  };

  [[nodiscard]] SAMESUM_EXPORT std::size_t bytes() const;

 private:
  struct Buffer {
    std::shared_ptr<void> data;
    std::size_t bytes = 0;
  };

  SAMESUM_EXPORT void grow(std::size_t bytes);

  Allocate allocate_;
  std::vector<Buffer> buffers_;
  std::size_t taken_ = 0;
};

}  // namespace samesum::detail
