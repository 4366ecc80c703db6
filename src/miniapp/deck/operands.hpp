#pragma once
// The deck's operands and judged results.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "miniapp/arrays/open.hpp"
#include "miniapp/deck/value.hpp"
#include "miniapp/model/problem.hpp"

namespace miniapp::deck {

inline constexpr std::size_t most_cases = 100'000;

/// Opens each file once, and lists it, and what its reader had to say, in the deck.
class OperandReader {
 public:
  explicit OperandReader(Deck& deck) : deck_(deck) {}

  /// One operand for each item of the sweep, and for each value of any list inside an item.
  std::vector<Operand> operands(const Value& value);

  /// Gives an array its sparse form. Throws InputError unless it is a matrix, or the stencil.
  void make_sparse(Operand& operand);

  std::vector<std::shared_ptr<const Array>> judged(const Value& value);

 private:
  std::vector<Operand> from_item(const Value& item, bool is_judged);
  std::vector<Operand> from_files(const Fields& fields, bool is_judged);
  std::shared_ptr<const Array> listed_in_deck(std::shared_ptr<const Array> array);

  Deck& deck_;
  std::map<arrays::Request, std::shared_ptr<const Array>> opened_;
  std::map<const Array*, std::shared_ptr<const SparseMatrix>> sparse_forms_;
};

/// Why a pattern's parameter does not suit the precision, or nothing.
std::string parameter_complaint(const Pattern& pattern, Precision precision);

}  // namespace miniapp::deck
