// Sparse matvec beside the faster of Kokkos Kernels and the plain CSR loop, and scatter-add beside
// the plain loop, on the default host space.

#include "samesum/blas/sparse.hpp"

#include <cmath>
#include <memory>
#include <random>
#include <string>

#include "pairing.hpp"
#include "samesum/scatter.hpp"
#include "samesum/sparse.hpp"

namespace bench {
namespace {

using samesum::Index;
using samesum::Mode;
using Host = Kokkos::DefaultHostExecutionSpace;
using Random = std::mt19937_64;

constexpr int turns = 9;

template <class T>
auto view_of(std::vector<T>& values) {
  return Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size());
}

template <class T>
std::vector<T> normal_values(Random& random, std::size_t count) {
  std::normal_distribution<T> normal;
  std::vector<T> values(count);
  for (T& value : values) value = normal(random);
  return values;
}

/// The places of a square matrix's entries.
struct Pattern {
  std::vector<int> starts{0};
  std::vector<int> columns;

  [[nodiscard]] int rows() const { return static_cast<int>(starts.size()) - 1; }
  void end_row() {
    std::sort(columns.begin() + starts.back(), columns.end());
    starts.push_back(static_cast<int>(columns.size()));
  }
};

Pattern stencil(int points, int side) {
  Pattern a;
  for (int row = 0; row < side * side * side; ++row, a.end_row()) {
    for (int near = 0; near < 27; ++near) {
      int column = 0;
      int distance = 0;
      bool is_inside = true;
      for (int unit = 1, digit = near, axis = 0; axis < 3; ++axis, unit *= side, digit /= 3) {
        const int place = row / unit % side + digit % 3 - 1;
        is_inside = is_inside && place >= 0 && place < side;
        distance += digit % 3 != 1 ? 1 : 0;
        column += place * unit;
      }
      if (is_inside && (points == 27 || distance <= 1)) a.columns.push_back(column);
    }
  }
  return a;
}

/// Columns lie anywhere within 2,000 of the diagonal. `length` draws a row's.
template <class Length>
Pattern scattered(int rows, const Length& length) {
  Random random(1);
  Pattern a;
  for (int row = 0; row < rows; ++row, a.end_row()) {
    for (int e = length(random); e > 0; --e)
      a.columns.push_back(static_cast<int>((row + rows - 2000 + random() % 4000) % rows));
  }
  return a;
}

Pattern pattern_of(const std::string& name, int side) {
  const int rows = side * side * side;
  if (name == "stencil7") return stencil(7, side);
  if (name == "stencil27") return stencil(27, side);
  if (name == "mesh")
    return scattered(rows, [](Random& random) { return static_cast<int>(10 + random() % 10); });
  // A power law: one row in k has more than 2 k entries.
  return scattered(
      rows, [&](Random& random) { return 2 * rows / static_cast<int>(1 + random() % rows); });
}

/// Integer entries make many ties.
template <class T>
std::vector<T> entries_of(Random& random, std::size_t count, bool are_integers) {
  std::vector<T> values = normal_values<T>(random, count);
  for (T& value : values)
    value = are_integers ? std::copysign(std::ceil(std::abs(value)), value) : value;
  return values;
}

template <class T>
struct Product {
  Product(Pattern pattern, bool are_integers)
      : a(std::move(pattern)),
        values(entries_of<T>(random, a.columns.size(), are_integers)),
        x(normal_values<T>(random, a.starts.size() - 1)),
        y(x.size()),
        ours(Host(), a.rows(), view_of(a.starts), view_of(a.columns), view_of(values)),
        theirs(Host(), a.rows(), view_of(a.starts), view_of(a.columns), view_of(values)) {}

  void plain_loop() {
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, a.rows()),
                         [starts = a.starts.data(), columns = a.columns.data(),
                          entries = values.data(), in = x.data(), out = y.data()](int row) {
                           T sum = 0;
                           for (int e = starts[row]; e < starts[row + 1]; ++e)
                             sum += entries[e] * in[columns[e]];
                           out[row] = sum;
                         });
  }

  Work faster_yardstick() {
    const Work works[] = {
        [this] { plain_loop(); },
        [this] { samesum::blas::matvec(Host(), 1, theirs, view_of(x), 0, view_of(y)); }};
    double least[] = {HUGE_VAL, HUGE_VAL};
    for (int turn = 0; turn < 6; ++turn)
      least[turn % 2] = std::min(least[turn % 2], seconds_for(works[turn % 2]));
    return works[least[0] < least[1] ? 0 : 1];
  }

  Random random{2};
  Pattern a;
  std::vector<T> values;
  std::vector<T> x;
  std::vector<T> y;
  samesum::SparseMatrix<T> ours;
  samesum::blas::SparseMatrix<T> theirs;
};

/// The operands of the latest problem, which its modes share.
struct Latest {
  std::string name;
  std::shared_ptr<void> operands;
};

template <class T>
void add_products(const std::string& precision, Latest& latest) {
  const std::pair<const char*, Mode> modes[] = {{"pairwise", Mode::pairwise},
                                                {"kahan", Mode::kahan},
                                                {"double", Mode::doubled},
                                                {"exact", Mode::exact}};
  for (const char* pattern : {"stencil7", "stencil27", "mesh", "uneven"}) {
    for (const int side : {20, 100}) {
      for (const bool are_integers : {false, true}) {
        const std::string name = "spmv/" + precision + "/" + pattern +
                                 (are_integers ? "/integer/" : "/normal/") +
                                 std::to_string(side * side * side);
        for (const auto& named : modes) {
          const Mode mode = named.second;
          if (are_integers && mode != Mode::exact) continue;  // Only its time depends on values.
          add_benchmark(name + "/" + named.first, turns, [=, &latest](benchmark::State& state) {
            if (latest.name != name) {
              latest = {};
              latest = {name,
                        std::make_shared<Product<T>>(pattern_of(pattern, side), are_integers)};
            }
            auto& p = *static_cast<Product<T>*>(latest.operands.get());
            time_beside(
                state, [&] { samesum::matvec(Host(), p.ours, view_of(p.x), view_of(p.y), mode); },
                p.faster_yardstick());
          });
        }
      }
    }
  }
}

/// In `local` order, each term goes near its own place among the outputs, as a mesh's do. In
/// `wide` order the places are random, and the terms' sizes span 24 decades.
template <class T>
void add_scatter(const std::string& precision, const std::string& order, Index terms,
                 Index outputs) {
  const std::string name = "scatter/" + precision + "/" + order + "/" + std::to_string(terms) +
                           "x" + std::to_string(outputs) + "/exact";
  add_benchmark(name, turns, [=](benchmark::State& state) {
    Random random(3);
    std::vector<T> values = normal_values<T>(random, static_cast<std::size_t>(terms));
    std::vector<int> index;
    for (Index i = 0; i < terms; ++i) {
      if (order == "wide") values[i] *= std::exp2(static_cast<T>(random() % 80));
      const auto drawn = static_cast<Index>(random() >> 1);
      index.push_back(static_cast<int>(
          (order == "local" ? i * outputs / terms + drawn % 500 : drawn) % outputs));
    }
    std::vector<T> out(static_cast<std::size_t>(outputs));
    time_beside(
        state, [&] { samesum::scatter_add(Host(), view_of(index), view_of(values), view_of(out)); },
        [&] {
          for (std::size_t i = 0; i < index.size(); ++i) out[index[i]] += values[i];
        });
  });
}

template <class T>
void add_all(const std::string& precision, Latest& latest) {
  add_products<T>(precision, latest);
  for (const Index outputs : {1, 1000, 100'000, 4'000'000})
    add_scatter<T>(precision, "random", 4'000'000, outputs);
  add_scatter<T>(precision, "local", 4'000'000, 500'000);
  add_scatter<T>(precision, "wide", 4'000'000, 100'000);
  add_scatter<T>(precision, "random", 20'000, 1000);
  add_scatter<T>(precision, "random", 100'000, 30'000'000);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  benchmark::Initialize(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  bench::Latest latest;
  bench::add_all<double>("f64", latest);
  bench::add_all<float>("f32", latest);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}
