#include "miniapp/deck/deck.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include "miniapp/deck/integrals.hpp"
#include "miniapp/deck/keys.hpp"
#include "miniapp/deck/operands.hpp"
#include "miniapp/deck/sizes.hpp"
#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"

namespace miniapp::deck {
namespace {

/// Calls f with one item of each list, for every combination. The last list changes fastest.
template <class F>
void for_each_combination(const F& f) {
  f();
}
template <class F, class List, class... Lists>
void for_each_combination(const F& f, const List& list, const Lists&... lists) {
  for (const auto& item : list)
    for_each_combination([&](const auto&... rest) { f(item, rest...); }, lists...);
}

class Sweeps {
 public:
  Sweeps(Deck& deck, Fields fields, const Value& document)
      : deck_(deck), fields_(std::move(fields)), document_(document), reader_(deck) {
    if (!fields_.contains("kernel"))
      document.fail("the deck needs a `kernel`: " + listed(all_names<Kernel>(), "or"));
    kernels_ = names_in<Kernel>("kernel", "kernel", {});
    for (Kernel& kernel : kernels_) kernel = kernel_chosen_by(fields_, kernel);
    require_all_used(fields_, kernels_);
    modes_ = names_in<Mode>("sum", "mode", {Mode::exact});
    precisions_ = names_in<Precision>("precision", "precision", {});
    deck_.states_precision = !precisions_.empty();
    require_blas_usable();
    for (const char* key : {"a", "b", "data"}) {
      if (const Value* value = find(fields_, key)) operands_[key] = reader_.operands(*value);
    }
    if (operands_.contains("data") && operands_.size() == 3)
      fields_.at("data").fail("`a` and `b` are both given, so this would not be used");
    read_experiment();
    if (const Value* judge = find(fields_, "judge")) deck_.judged = reader_.judged(*judge);
  }

  void add_cases() {
    for (const Kernel kernel : kernels_) add_cases(kernel);
  }

 private:
  template <class E>
  [[nodiscard]] std::vector<E> names_in(const std::string& key, std::string_view what,
                                        std::vector<E> usual) const {
    return read_sweep<E>(fields_, key, std::move(usual),
                         [&](const Value& item) { return item.name<E>(what); });
  }

  [[nodiscard]] std::vector<std::optional<Index>> sizes(const std::string& key, Kernel kernel,
                                                        Index least = 0) const {
    if (!applies(key, kernel)) return {std::nullopt};
    return read_sweep<std::optional<Index>>(fields_, key, {std::nullopt},
                                            [&](const Value& item) { return item.integer(least); });
  }

  [[nodiscard]] std::vector<Backend> backends() const {
    const std::vector<Backend> built = built_backends();
    const Value* const value = find(fields_, "backend");
    if (value == nullptr) return {built.back()};
    std::vector<std::string> built_names(built.size());
    std::transform(built.begin(), built.end(), built_names.begin(), name_of<Backend>);
    std::vector<Backend> chosen;
    for (const Value& item : value->sweep()) {
      if (lower_case(item.text()) == "all") {
        chosen.insert(chosen.end(), built.begin(), built.end());
        continue;
      }
      chosen.push_back(item.name<Backend>("back end"));
      if (std::find(built.begin(), built.end(), chosen.back()) == built.end()) {
        item.fail(
            fmt::format("{} is not built into this miniapp, which has {}. Build it against a "
                        "Kokkos that has it",
                        name_of(chosen.back()), listed(built_names)));
      }
    }
    return chosen;
  }

  void require_blas_usable() const {
    if (std::find(modes_.begin(), modes_.end(), Mode::blas) == modes_.end()) return;
    if (std::none_of(kernels_.begin(), kernels_.end(), has_products))
      fields_.at("sum").fail("blas is for dot, matvec, gemm and spmv, not " + name_of(kernels_[0]));
    if (!has_blas())
      fields_.at("sum").fail("blas needs Kokkos Kernels, and this miniapp was built without it");
  }

  /// An experiment measures each pattern against `normal`, and a second `normal` against the first.
  void read_experiment() {
    const Value* const rounds = find(fields_, "rounds");
    const Value* const visit = find(fields_, "visit");
    if (rounds == nullptr && visit != nullptr) visit->fail("this needs `rounds`");
    if (rounds == nullptr) return;
    deck_.experiment = {static_cast<int>(rounds->integer(10, 1000)),
                        visit != nullptr ? visit->number() : 0.2};
    if (!(deck_.experiment->visit_seconds >= 0 && deck_.experiment->visit_seconds <= 3600))
      visit->fail("expected seconds from 0 to 3600");
    std::vector<Operand>& data = operands_["data"];
    const auto is_array = [](const Operand& operand) { return operand.array != nullptr; };
    if (operands_.size() > 1 || fields_.contains("judge") || fields_.contains("repeats") ||
        std::any_of(data.begin(), data.end(), is_array) ||
        std::ranges::count(kernels_, 0, operands_of) > 0) {
      rounds->fail(
          "an experiment takes patterns under `data`, and no files, `a`, `b`, `judge`, `repeats` "
          "or integrals");
    }
    Operand normal = pattern_operand("normal");
    std::erase_if(data, [&](const Operand& operand) { return operand.label == normal.label; });
    data.insert(data.begin(), normal);
    normal.label = "normal (control)";
    data.insert(data.begin() + 1, normal);
  }

  /// Null stands for an operand that the key does not give.
  [[nodiscard]] std::vector<const Operand*> operands(const std::string& key, Kernel kernel) const {
    const auto given = operands_.find(key);
    // `data` is never the sparse matrix.
    const bool is_shadowed =
        key == "data" &&
        (has_sparse_matrix(kernel) ? operands_.contains("b")
                                   : !has_products(kernel) && operands_.contains("a"));
    if (given == operands_.end() || !applies(key, kernel) || is_shadowed) return {nullptr};
    std::vector<const Operand*> all;
    for (const Operand& operand : given->second) all.push_back(&operand);
    return all;
  }

  /// ill_conditioned works only on both operands, so it is its own default partner.
  static Operand choose(const Operand* own, const Operand* data, const Operand* other) {
    if (own != nullptr || data != nullptr) return own != nullptr ? *own : *data;
    const bool follows = other != nullptr && !other->array &&
                         other->pattern.index == pattern_operand("ill_conditioned").pattern.index;
    return follows ? *other : pattern_operand("normal");
  }

  static Precision usual_precision(const Problem& problem) {
    const auto is_f32 = [](const Operand& o) {
      return o.array && o.array->digits == std::numeric_limits<float>::digits;
    };
    return is_f32(problem.a) && (problem.operands() == 1 || is_f32(problem.b)) ? Precision::f32
                                                                               : Precision::f64;
  }

  /// The first of the keys that the deck has, to blame for a problem.
  [[nodiscard]] const Value& first_of(std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (const Value* value = find(fields_, key)) return *value;
    }
    return fields_.at("kernel");
  }

  void check(const Problem& problem) const {
    for (int operand = 0; operand < problem.operands(); ++operand) {
      const Operand& source = problem.operand(operand);
      const std::string complaint = source.stencil_points > 0 && !source.sparse
                                        ? "the stencil can only be the `a` of spmv"
                                        : parameter_complaint(source.pattern, problem.precision);
      if (!complaint.empty()) first_of({operand == 0 ? "a" : "b", "data", "b"}).fail(complaint);
    }
    for (const auto& judged : deck_.judged) {
      if (size_of(judged->shape) == size_of(problem.result_shape())) continue;
      fields_.at("judge").fail(fmt::format(
          "{} is {}, but the result of this {} is {}", judged->label, to_string(judged->shape),
          name_of(problem.kernel), to_string(problem.result_shape())));
    }
  }

  void add_cases(Kernel kernel) {
    const auto flag = [&](const char* key) {
      return read_sweep<bool>(fields_, key, {true},
                              [](const Value& item) { return item.boolean(); });
    };
    std::vector<Mode> modes = modes_;
    if (!has_products(kernel)) std::erase(modes, Mode::blas);
    std::vector<Layout> layouts = names_in<Layout>("layout", "layout", {Layout::right});
    if (!has_matrices(kernel)) layouts.resize(1);
    std::vector<std::optional<Precision>> precisions(precisions_.begin(), precisions_.end());
    if (precisions.empty()) precisions.emplace_back();
    std::vector<std::shared_ptr<const Integral>> integrals{nullptr};
    if (applies("integrand", kernel)) integrals = read_integrals(fields_, precisions_);
    const auto seeds = read_sweep<Index>(fields_, "seed", {1}, [](const Value& item) {
      return item.integer(0, std::numeric_limits<Index>::max());
    });
    const auto repeats = read_sweep<Index>(
        fields_, "repeats", {3}, [](const Value& item) { return item.integer(1, 1'000'000); });
    const auto problems = std::tuple(integrals, operands("data", kernel), operands("a", kernel),
                                     operands("b", kernel), seeds, sizes("batch", kernel),
                                     sizes("m", kernel), sizes("n", kernel), sizes("k", kernel),
                                     sizes("axis", kernel, -largest_size), precisions);
    const auto ways =
        std::tuple(backends(), layouts, modes, repeats, flag("verify"), flag("store"));
    const auto count = [](const auto&... lists) {
      return (static_cast<double>(lists.size()) * ...);
    };
    const double total = static_cast<double>(deck_.cases.size()) +
                         std::apply(count, problems) * std::apply(count, ways);
    if (total > most_cases)
      document_.fail(fmt::format("its sweeps make {:.0f} cases, and a deck may have at most {}",
                                 total, most_cases));

    const auto add_problem = [&](const auto& integral, const Operand* data, const Operand* a,
                                 const Operand* b, Index seed, auto batch, auto m, auto n, auto k,
                                 auto axis, std::optional<Precision> precision) {
      auto problem = std::make_shared<Problem>();
      problem->kernel = kernel;
      problem->integral = integral;
      problem->seed = static_cast<std::uint64_t>(seed);
      if (has_sparse_matrix(kernel)) {
        problem->a = a != nullptr ? *a : pattern_operand(std::string(stencil_name));
        first_of({"a"}).within([&] { reader_.make_sparse(problem->a); });
      } else if (problem->operands() > 0) {
        problem->a = choose(a, data, b);
      }
      if (problem->operands() > 1) problem->b = choose(b, data, a);
      problem->precision = precision.value_or(usual_precision(*problem));
      const auto key_of = [](const Operand& chosen, const Operand* own, const char* key) {
        return !chosen.array ? "" : own != nullptr ? key : "data";
      };
      first_of({axis ? "axis" : "", key_of(problem->b, b, "b"), key_of(problem->a, a, "a"), "n"})
          .within([&] {
            infer_sizes(*problem, {batch, m, n, k, axis});
          });
      check(*problem);
      const auto add_case = [&](Backend backend, Layout layout, Mode mode, Index calls, bool verify,
                                bool store) {
        deck_.cases.push_back(
            {problem, mode, backend, layout, static_cast<int>(calls), verify, store});
      };
      std::apply([&](const auto&... lists) { for_each_combination(add_case, lists...); }, ways);
    };
    if (!modes.empty())
      std::apply([&](const auto&... lists) { for_each_combination(add_problem, lists...); },
                 problems);
  }

  Deck& deck_;
  Fields fields_;
  const Value& document_;
  OperandReader reader_;
  std::vector<Kernel> kernels_;
  std::vector<Mode> modes_;
  std::vector<Precision> precisions_;
  std::map<std::string, std::vector<Operand>> operands_;
};

}  // namespace

std::string read_text(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  std::string text(largest_deck + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0)
    throw InputError(fmt::format("{}: cannot read the deck: {}", path, std::strerror(errno)));
  if (text.starts_with("\x89HDF"))
    throw InputError(
        path + ": this is an HDF5 file, not a deck; for result files, use `compare` or `report`");
  if (text.size() > largest_deck)
    throw InputError(path + ": a deck may have at most 1 MiB; put large arrays in a file");
  return text;
}

Deck parse(const std::string& path, const std::string& text,
           const std::vector<std::string>& settings) {
  const Value document = Value::parse(text, path);
  Deck deck{path, text, settings, {}, {}, {}, {path}, {}};
  Sweeps(deck, read_keys(document, settings), document).add_cases();
  if (text.find('\0') != std::string::npos) deck.text = document.dump();
  return deck;
}

}  // namespace miniapp::deck
