#pragma once
// Writing and reading the messages that peers exchange.

#include <cstring>

#include "samesum/core/node.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/driver/peers.hpp"

namespace samesum::detail {

/// With room enough that a short one never grows.
inline Message new_message() {
  Message message;
  message.reserve(512);
  return message;
}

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

/// Each peer's message has one forest for each result, which becomes the rounded total of all
/// peers'.
template <Real T>
void join_forests(const Peers& peers, const Agreement& agreement, Message& message,
                  std::span<T> results) {
  Forest<Node<T>> forests[2];
  peers.exchange(agreement, message, [&](Message& left, Message& right) {
    MessageReader readers[] = {MessageReader(left), MessageReader(right)};
    Message joined = new_message();
    for (std::size_t i = 0; i < results.size(); ++i) {
      readers[0].read(forests[0]);
      readers[1].read(forests[1]);
      forests[0].append(forests[1]);
      append(joined, forests[0]);
    }
    left.swap(joined);
  });
  MessageReader reader(message);
  for (T& result : results) {
    reader.read(forests[0]);
    result = forests[0].total().value();
  }
}

}  // namespace samesum::detail
