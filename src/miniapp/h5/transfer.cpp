#include "miniapp/h5/transfer.hpp"

#include <cstring>
#include <ranges>
#include <type_traits>

#include "miniapp/h5/isolated.hpp"

namespace miniapp::h5 {
namespace {

struct Packer {
  std::string bytes;

  template <class T>
  requires std::is_arithmetic_v<T>
  void put(T number) { bytes.append(reinterpret_cast<const char*>(&number), sizeof(T)); }
  template <std::ranges::range Range>
  void put(const Range& items) {
    put(std::ranges::distance(items));
    for (const auto& item : items) put(item);
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <class Value>
  void put(const std::pair<const std::string, Value>& entry) {
    put(entry.first);
    put(entry.second);
  }
  void put(const AttributeValue& value) {
    put(value.index());
    std::visit([&](const auto& held) { put(held); }, value);
  }
  void put(const Record& record) {
    note_progress();
    put(static_cast<const Attributes&>(record));
    put(record.number_in_deck);
    put(record.series);
  }
};

struct Unpacker {
  std::string_view bytes;

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }
  template <class T>
  requires std::is_arithmetic_v<T>
  void get(T& number) {
    std::memcpy(&number, bytes.data(), sizeof(T));
    bytes.remove_prefix(sizeof(T));
  }
  template <std::ranges::contiguous_range List>
  void get(List& items) {
    items.resize(next<std::size_t>());
    for (auto& item : items) get(item);
  }
  void get(Attributes& attributes) {
    for (auto left = next<std::size_t>(); left > 0; --left) {
      const auto name = next<std::string>();
      AttributeValue of_each_type[] = {Index{}, double{}, std::string(), Shape()};
      AttributeValue& value = of_each_type[next<std::size_t>()];
      std::visit([&](auto& held) { get(held); }, value);
      attributes.set_unchecked(name, std::move(value));
    }
  }
  void get(Record& record) {
    get(static_cast<Attributes&>(record));
    get(record.number_in_deck);
    for (auto left = next<std::size_t>(); left > 0; --left) get(record.series[next<std::string>()]);
  }
};

}  // namespace

std::string to_bytes(const Results& results) {
  Packer packer;
  packer.put(results.path);
  packer.put(results.provenance);
  packer.put(results.records);
  packer.put(results.verdicts);
  return std::move(packer.bytes);
}

Results from_bytes(std::string_view bytes) {
  Unpacker unpacker{bytes};
  Results results;
  unpacker.get(results.path);
  unpacker.get(results.provenance);
  unpacker.get(results.records);
  unpacker.get(results.verdicts);
  return results;
}

}  // namespace miniapp::h5
