#pragma once
// The choices a deck can make, and what users call them.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "miniapp/model/kernel.hpp"

namespace miniapp {

enum class Mode { naive, pairwise, kahan, doubled, exact, blas };
enum class Precision { f32, f64 };
enum class Backend { serial, openmp, cuda, hip };
enum class Layout { right, left };

template <class E>
struct Name {
  std::string_view text;
  E value;
};

/// A value's first name is the one that is printed and stored.
template <class E>
std::span<const Name<E>> names();
template <>
std::span<const Name<Kernel>> names();
template <>
std::span<const Name<Mode>> names();
template <>
std::span<const Name<Precision>> names();
template <>
std::span<const Name<Backend>> names();
template <>
std::span<const Name<Layout>> names();

std::string lower_case(std::string_view text);

template <class E>
std::string name_of(E value) {
  for (const Name<E>& name : names<E>()) {
    if (name.value == value) return std::string(name.text);
  }
  return {};
}

inline std::string name_of(Kernel kernel) { return std::string(info_of(kernel).name); }

template <class E>
std::optional<E> find_name(std::string_view text) {
  for (const Name<E>& name : names<E>()) {
    if (name.text == lower_case(text)) return name.value;
  }
  return std::nullopt;
}

template <class E>
std::vector<std::string> all_names() {
  std::vector<std::string> all;
  for (const Name<E>& name : names<E>()) all.emplace_back(name.text);
  return all;
}

/// "a, b and c".
std::string listed(const std::vector<std::string>& items, std::string_view last = "and");

/// "1 rank" or "2 ranks".
std::string counted(std::int64_t count, std::string_view noun);

/// Users' text in quotes, shortened, with control characters made visible.
std::string in_quotes(std::string_view text);

/// "unknown WHAT 'given'", with the nearest valid name if one is near, and all of them.
std::string unknown_name(std::string_view what, std::string_view given,
                         const std::vector<std::string>& valid);

constexpr bool is_reproducible(Mode mode) { return mode != Mode::naive && mode != Mode::blas; }
constexpr bool is_device(Backend backend) {
  return backend == Backend::cuda || backend == Backend::hip;
}
constexpr int bytes_of(Precision precision) { return precision == Precision::f32 ? 4 : 8; }

/// Calls f with a zero of the precision's type.
template <class F>
decltype(auto) with_precision(Precision precision, const F& f) {
  return precision == Precision::f32 ? f(0.0F) : f(0.0);
}

}  // namespace miniapp
