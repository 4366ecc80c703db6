#include "miniapp/model/names.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>

namespace miniapp {
namespace {

constexpr Name<Mode> modes[] = {{"naive", Mode::naive}, {"pairwise", Mode::pairwise},
                                {"kahan", Mode::kahan}, {"double", Mode::doubled},
                                {"exact", Mode::exact}, {"blas", Mode::blas}};
constexpr Name<Precision> precisions[] = {{"f32", Precision::f32},     {"f64", Precision::f64},
                                          {"float", Precision::f32},   {"single", Precision::f32},
                                          {"float32", Precision::f32}, {"double", Precision::f64},
                                          {"float64", Precision::f64}};
constexpr Name<Backend> backends[] = {{"serial", Backend::serial},
                                      {"openmp", Backend::openmp},
                                      {"cuda", Backend::cuda},
                                      {"hip", Backend::hip}};
constexpr Name<Layout> layouts[] = {{"right", Layout::right}, {"left", Layout::left}};

constexpr std::size_t longest_quote = 60;

/// Counts insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        d[i][j] = i + j;
        continue;
      }
      d[i][j] = std::min(
          {d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d[a.size()][b.size()];
}

}  // namespace

template <>
std::span<const Name<Kernel>> names() {
  static const std::vector<Name<Kernel>> kernels = [] {
    std::vector<Name<Kernel>> all;
    for (const KernelInfo& row : kernel_table::rows) {
      if (row.chosen_by.empty()) all.push_back({row.name, kernel_of(row)});
    }
    return all;
  }();
  return kernels;
}
template <>
std::span<const Name<Mode>> names() {
  return modes;
}
template <>
std::span<const Name<Precision>> names() {
  return precisions;
}
template <>
std::span<const Name<Backend>> names() {
  return backends;
}
template <>
std::span<const Name<Layout>> names() {
  return layouts;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string listed(const std::vector<std::string>& items, std::string_view last) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 < items.size() ? ", " : " " + std::string(last) + " ";
    text += items[i];
  }
  return text;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string in_quotes(std::string_view text) {
  std::size_t kept = std::min(text.size(), longest_quote);
  while (kept > 0 && kept < text.size() && (text[kept] & 0xc0) == 0x80)
    --kept;  // Keep UTF-8 whole.
  std::string shown(text.substr(0, kept));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return "'" + shown + (kept < text.size() ? "...'" : "'");
}

std::string unknown_name(std::string_view what, std::string_view given,
                         const std::vector<std::string>& valid) {
  const std::string typed = lower_case(given.substr(0, longest_quote));
  std::string nearest;
  std::size_t least = typed.size() / 2 + 1;
  for (const std::string& name : valid) {
    const std::size_t distance = edit_distance(typed, lower_case(name.substr(0, longest_quote)));
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  const std::string hint = nearest.empty() ? "." : "; did you mean " + in_quotes(nearest) + "?";
  return "unknown " + std::string(what) + " " + in_quotes(given) + hint + " The choices are " +
         listed(valid);
}

}  // namespace miniapp
