#pragma once

#include <span>

namespace miniapp::patterns {

/// A pattern's one parameter, if `name` is not null.
struct Parameter {
  const char* name = nullptr;
  double usual = 0;
  double least = 0;
  double most_f32 = 0;
  double most_f64 = 0;
  bool whole = false;
};

struct Info {
  const char* name;
  bool needs_normal;
  Parameter parameter{};
};

/// In the order of the table.
std::span<const Info> all();

inline const Info& info_of(int index) { return all()[static_cast<std::size_t>(index)]; }

}  // namespace miniapp::patterns
