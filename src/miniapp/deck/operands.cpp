#include "miniapp/deck/operands.hpp"

#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "miniapp/arrays/load.hpp"
#include "miniapp/arrays/printed_digits.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/deck/file_keys.hpp"
#include "miniapp/kernels/kernels.hpp"
#include "miniapp/model/record.hpp"
#include "miniapp/patterns/info.hpp"

namespace miniapp::deck {
namespace {

std::vector<std::string> file_keys(bool is_judged) {
  std::vector<std::string> keys{"file",    "name", "transpose", "missing",
                                "columns", "skip", "separator", "decimal"};
  if (is_judged) keys.emplace_back("precision");
  return keys;
}

std::vector<std::string> item_keys(bool is_judged) {
  std::vector<std::string> keys = file_keys(is_judged);
  keys.emplace_back("values");
  if (is_judged) return keys;
  keys.emplace_back("pattern");
  keys.emplace_back("points");
  for (const patterns::Info& info : patterns::all()) {
    if (info.parameter.name != nullptr) keys.emplace_back(info.parameter.name);
  }
  return keys;
}

void allow_only(const Fields& fields, const std::vector<std::string>& keys,
                const std::string& with) {
  for (const auto& [key, value] : fields) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end())
      value.fail("this does not go with " + with + ", which takes " + listed(keys));
  }
}

void require_few_cases(const Value& place, std::size_t cases) {
  if (cases > most_cases) place.fail(fmt::format("a deck may have at most {} cases", most_cases));
}

Operand named_pattern(const Value& name) {
  const std::string text = name.text();
  if (text.find_first_of("./") != std::string::npos)
    name.fail("expected a pattern; for a file, write {file: " + in_quotes(text) + "}");
  return name.within([&] { return pattern_operand(text); });
}

Operand stencil_of(const Value& points) {
  const Index count = points.integer();
  if (count != 7 && count != 27)
    points.fail(fmt::format("a stencil has 7 or 27 points, not {}", count));
  return stencil_operand(static_cast<int>(count));
}

Operand with_parameter(const Operand& usual, const Value& parameter) {
  const Pattern pattern{usual.pattern.index, parameter.number()};
  if (const std::string complaint = parameter_complaint(pattern, Precision::f64);
      !complaint.empty())
    parameter.fail(complaint);
  return {fmt::format("{}({:g})", usual.label, pattern.parameter), pattern, nullptr};
}

std::vector<Operand> from_patterns(const Fields& fields) {
  std::vector<Operand> operands;
  const std::vector<Value> names = fields.at("pattern").sweep();
  for (const Value& name : names) {
    const Operand usual = named_pattern(name);
    const bool is_stencil = usual.stencil_points > 0;
    const char* const key =
        is_stencil ? "points" : patterns::info_of(usual.pattern.index).parameter.name;
    allow_only(fields,
               key != nullptr ? std::vector<std::string>{"pattern", key}
                              : std::vector<std::string>{"pattern"},
               lower_case(name.text()));
    if (fields.size() == 1) {
      operands.push_back(usual);
      continue;
    }
    for (const Value& parameter : fields.at(key).sweep()) {
      operands.push_back(is_stencil ? stencil_of(parameter) : with_parameter(usual, parameter));
      require_few_cases(parameter, operands.size());
    }
  }
  return operands;
}

/// Nested lists of numbers, which must form a box.
class Literal {
 public:
  Literal(const Value& value, bool is_judged) : is_judged_(is_judged), digits_(is_judged) {
    read(value, 0);
  }

  std::shared_ptr<const Array> finish(const std::string& label,
                                      std::optional<int> stated_digits = {}) {
    auto array = arrays::array_of(shape_, std::move(values_));
    if (is_judged_) array->half_units = arrays::array_of(shape_, digits_.half_units());
    array->label = label;
    array->stated_digits = stated_digits;
    digits_.note_rounding(*array);
    return array;
  }

 private:
  // YAML's aliases can make a small deck unfold without limit.
  static constexpr Index most_items = 1'000'000;
  static constexpr std::size_t most_axes = 8;

  void read(const Value& value, std::size_t axis) {
    const std::vector<Value> items = value.items();
    if ((items.empty() && ++leaves_ > most_items) || axis > most_axes)
      value.fail(fmt::format("a deck may hold at most {} values on {} axes; use a file", most_items,
                             most_axes));
    if (!value.is_list()) {
      if (axis != shape_.size()) value.fail("expected a list here, as in the rows before");
      values_.push_back(value.number());
      digits_.add(value.literal(), values_.back());
      return;
    }
    if (axis == shape_.size()) {
      if (!values_.empty()) value.fail("expected a number here, as in the items before");
      shape_.resize(axis + 1, std::ssize(items));
    }
    if (std::ssize(items) != shape_[axis])
      value.fail(
          fmt::format("this row has {} items, and the first has {}", items.size(), shape_[axis]));
    for (const Value& item : items) read(item, axis + 1);
  }

  bool is_judged_;
  arrays::PrintedDigits digits_;
  Index leaves_ = 0;
  Shape shape_;
  std::vector<double> values_;
};

}  // namespace

std::string parameter_complaint(const Pattern& pattern, Precision precision) {
  const patterns::Parameter& rule = patterns::info_of(pattern.index).parameter;
  const double most = precision == Precision::f32 ? rule.most_f32 : rule.most_f64;
  const double least = std::max(rule.least, -most);
  const double x = pattern.parameter;
  if (x >= least && x <= most && (!rule.whole || x == std::trunc(x))) return {};
  return fmt::format("{}'s {} must be a {}number from {:g} to {:g}{}, not {}",
                     patterns::info_of(pattern.index).name, rule.name, rule.whole ? "whole " : "",
                     least, most, precision == Precision::f32 ? " in f32" : "", shortest(x));
}

std::shared_ptr<const Array> OperandReader::listed_in_deck(std::shared_ptr<const Array> array) {
  for (const std::string& source : array->source_files) deck_.input_files.push_back(source);
  for (const std::string& note : array->notes) deck_.notes.push_back(array->label + ": " + note);
  return array;
}

std::vector<Operand> OperandReader::from_files(const Fields& fields, bool is_judged) {
  allow_only(fields, file_keys(is_judged), "a file");
  arrays::Request request = request_of(fields, is_judged);
  const auto names = read_sweep<std::optional<std::string>>(
      fields, "name", {std::nullopt}, [](const Value& item) { return item.text(); });
  const std::vector<Value> files = fields.at("file").sweep();
  require_few_cases(files[0], files.size() * names.size());
  std::vector<Operand> operands;
  for (const Value& file : files) {
    const std::string path = std::filesystem::path(deck_.path).parent_path() / file.text();
    for (const auto& name : names) {
      request.path = path;
      request.name = name;
      auto& array = opened_[request];
      if (!array) array = listed_in_deck(file.within([&] { return arrays::open(request); }));
      operands.push_back(
          {std::filesystem::path(path).filename().string() + array->label.substr(path.size()),
           {},
           array});
    }
  }
  return operands;
}

std::vector<Operand> OperandReader::from_item(const Value& item, bool is_judged) {
  if (item.is_list()) item.fail("a list here is a sweep; for an array, write {values: [...]}");
  if (!item.is_map()) {
    if (is_judged) return {{"", {}, listed_in_deck(Literal(item, true).finish(item.text()))}};
    if (!item.literal().empty())
      item.fail("expected a pattern; for numbers, write {values: [...]}");
    return {named_pattern(item)};
  }
  const Fields fields = item.fields(item_keys(is_judged));
  if (fields.contains("file")) return from_files(fields, is_judged);
  if (fields.contains("pattern")) return from_patterns(fields);
  if (!fields.contains("values"))
    item.fail(is_judged ? "expected `file` or `values`" : "expected `pattern`, `file` or `values`");
  std::vector<std::string> keys{"values"};
  if (is_judged) keys.emplace_back("precision");
  allow_only(fields, keys, "values");
  Literal literal(fields.at("values"), is_judged);
  return {{"values", {}, listed_in_deck(literal.finish("values", stated_digits(fields)))}};
}

std::vector<Operand> OperandReader::operands(const Value& value) {
  std::vector<Operand> all;
  for (const Value& item : value.sweep()) {
    for (Operand& operand : from_item(item, false)) all.push_back(std::move(operand));
    require_few_cases(value, all.size());
  }
  return all;
}

void OperandReader::make_sparse(Operand& operand) {
  if (operand.stencil_points > 0) return;
  const Array* const array = operand.array.get();
  if (array == nullptr || array->shape.size() != 2) {
    throw InputError("spmv needs `a` to be a matrix from a file, or {pattern: stencil}, and not " +
                     (array != nullptr ? array->label + ", of shape " + to_string(array->shape)
                                       : operand.label));
  }
  auto& form = sparse_forms_[array];
  if (!form) form = arrays::sparse_matrix_of(*array);
  operand.sparse = form;
}

std::vector<std::shared_ptr<const Array>> OperandReader::judged(const Value& value) {
  constexpr std::size_t most_judged = 1000;
  std::vector<std::shared_ptr<const Array>> all;
  for (const Value& item : value.sweep()) {
    for (Operand& operand : from_item(item, true)) all.push_back(std::move(operand.array));
    if (all.size() > most_judged)
      value.fail(fmt::format("a deck may judge at most {} results", most_judged));
  }
  return all;
}

}  // namespace miniapp::deck
