#pragma once
// Writing and reading the messages that peers exchange.

#include <cstring>

#include "samesum/core/tree.hpp"
#include "samesum/driver/peers.hpp"

namespace samesum::detail {

template <class T>
void append(Message& message, const T* data, std::size_t bytes = sizeof(T)) {
  if (bytes == 0) return;
  message.resize(message.size() + bytes);
  std::memcpy(message.data() + message.size() - bytes, data, bytes);
}

/// Only the slots that it uses.
template <class Acc>
void append(Message& message, const Forest<Acc>& forest) {
  const std::size_t bytes = forest.bytes_in_use();
  append(message, &bytes);
  append(message, &forest, bytes);
}

/// Takes things from a message in the order in which they were appended.
class MessageReader {
 public:
  explicit MessageReader(const Message& message) : next_(message.data()) {}

  template <class T>
  void read(T* data, std::size_t bytes = sizeof(T)) {
    if (bytes > 0) std::memcpy(static_cast<void*>(data), next_, bytes);
    next_ += bytes;
  }

  template <class Acc>
  void read(Forest<Acc>& forest) {
    std::size_t bytes = 0;
    read(&bytes);
    read(&forest, bytes);
  }

 private:
  const std::byte* next_;
};

}  // namespace samesum::detail
