#pragma once
// What a case measured, in the form in which it is stored, printed and compared.

#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "miniapp/model/shape.hpp"
#include "miniapp/model/verdict.hpp"

namespace miniapp {

/// Named values. docs/results.md lists the names.
class Attributes {
 public:
  using Value = std::variant<Index, double, std::string, Shape>;

  void set(const std::string& name, Value value) { values_[name] = std::move(value); }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

  /// A missing value reads as NaN, zero or empty.
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] Index integer(const std::string& name) const;
  [[nodiscard]] Shape list(const std::string& name) const;
  /// Any value as text. Numbers read back to the same bits.
  [[nodiscard]] std::string text(const std::string& name) const;

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  template <class T>
  [[nodiscard]] const T* find(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? nullptr : std::get_if<T>(&found->second);
  }

  std::map<std::string, Value> values_;
};

struct Record : Attributes {
  Index number_in_deck = 0;
  /// "seconds" and other lists with one entry for each timed call or round.
  std::map<std::string, std::vector<double>> series;

  /// The median of a series, or NaN.
  [[nodiscard]] double median(const std::string& name = "seconds") const;
  /// Billions of points, bytes or operations a second, as the attribute "rate_unit" says.
  [[nodiscard]] double rate() const { return number("work") / median() * 1e-9; }
};

/// A result file, without its result arrays.
struct Results {
  std::string path;
  Attributes provenance;
  std::vector<Record> records;  // in the deck's order
  /// On results from elsewhere.
  std::vector<Attributes> verdicts;
};

/// A scalar result with the digits of its precision, or nothing.
std::string value_text(const Record& record);

Verdict verdict_of(const Attributes& stored);
inline bool is_failure(const Attributes& stored) { return fails(verdict_of(stored)); }

/// "C.npy is wrong, as the gemm of ...".
std::string summary_of(const Attributes& verdict);

double median_of(std::vector<double> values);

/// The shortest decimal that reads back as x, in f32 if `single`.
std::string shortest(double x, bool single = false);

/// "(2, 3)", or nothing for a scalar.
std::string coordinates_text(const Shape& at);

}  // namespace miniapp
