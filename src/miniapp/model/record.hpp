#pragma once
// What a case measured, in the form in which it is stored, printed and compared.

#include <map>
#include <string>
#include <vector>

#include "miniapp/model/fields.hpp"
#include "miniapp/model/verdict.hpp"

namespace miniapp {

/// Its fields are in `of_case`.
struct Record : Attributes {
  Index number_in_deck = 0;
  /// "seconds" and other lists with one entry for each timed call or round.
  std::map<std::string, std::vector<double>> series;

  /// The median of a series, or NaN.
  [[nodiscard]] double median(const std::string& name = "seconds") const;
  /// Billions of points, bytes or operations a second, as the attribute "rate_unit" says.
  [[nodiscard]] double rate() const { return (*this)[of_case::work] / median() * 1e-9; }
  /// False if it was not verified.
  [[nodiscard]] bool broke_bound() const { return (*this)[of_case::broke_bound] > 0; }
};

/// A result file, without its result arrays.
struct Results {
  std::string path;
  Attributes provenance;             // with the fields in `of_run`
  std::vector<Record> records;       // in the deck's order
  std::vector<Attributes> verdicts;  // with the fields in `of_verdict`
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
