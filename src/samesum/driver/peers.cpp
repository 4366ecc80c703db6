#include "samesum/driver/peers.hpp"

#include <stdexcept>

#include "samesum/driver/exchange.hpp"

namespace samesum::detail {
namespace {

/// It ends every message. After a breach, the rest of the message is the text of the complaint.
struct Trailer {
  decltype(Agreement::shared) shared;
  bool is_breached;

  static Trailer taken_from(Message& message) {
    Trailer trailer;
    std::memcpy(&trailer, message.data() + message.size() - sizeof(trailer), sizeof(trailer));
    message.resize(message.size() - sizeof(trailer));
    return trailer;
  }
};

void replace_by_text(Message& message, const std::string& text) {
  message.clear();
  append(message, text.data(), text.size());
}

[[noreturn]] void refuse(const Agreement& agreement, const std::string& complaint) {
  throw std::invalid_argument(agreement.function + (": " + complaint));
}

}  // namespace

const Peers alone;

void Peers::exchange(const Agreement& agreement, Message& message, Join join) const {
  const bool complains = !agreement.complaint.empty();
  if (size() == 1) return complains ? refuse(agreement, agreement.complaint) : void();
  if (complains)
    replace_by_text(message, agreement.complaint + " (on rank " + std::to_string(rank()) + ")");
  Trailer mine{};  // Its padding is sent too.
  mine.shared = agreement.shared;
  mine.is_breached = complains;
  append(message, &mine);
  join_all(message, [&](Message& left, Message& right) {
    Trailer joined = Trailer::taken_from(left);
    const Trailer next = Trailer::taken_from(right);
    if (next.is_breached && !joined.is_breached) left.swap(right);
    joined.is_breached = joined.is_breached || next.is_breached;
    if (!joined.is_breached && joined.shared != next.shared) {
      replace_by_text(left, std::string("the ranks differ in ") + agreement.shared_names);
      joined.is_breached = true;
    }
    if (!joined.is_breached) join(left, right);
    append(left, &joined);
  });
  if (Trailer::taken_from(message).is_breached)
    refuse(agreement, {reinterpret_cast<const char*>(message.data()), message.size()});
}

Placement Peers::place(const Agreement& agreement, Index count) const {
  if (size() == 1) return agree(agreement), Placement{0, count, count};
  const auto count_in = [](const Message& message) {
    Index value = 0;
    MessageReader(message).read(&value);
    return value;
  };
  Message total = new_message();
  append(total, &count);
  exchange(agreement, total, [&](Message& left, Message& right) {
    const Index sum = count_in(left) + count_in(right);
    std::memcpy(left.data(), &sum, sizeof(sum));
  });
  return {sum_before(count), count, count_in(total)};
}

}  // namespace samesum::detail
