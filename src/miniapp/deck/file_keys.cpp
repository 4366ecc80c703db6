#include "miniapp/deck/file_keys.hpp"

#include "miniapp/arrays/number.hpp"

namespace miniapp::deck {
namespace {

/// The meaning of a key's word, if the key is given.
template <class T>
std::optional<T> choice(const Fields& fields, const std::string& key, std::string_view what,
                        std::initializer_list<Name<T>> words) {
  const Value* const value = find(fields, key);
  if (value == nullptr) return std::nullopt;
  std::vector<std::string> valid;
  for (const Name<T>& word : words) {
    if (word.text == lower_case(value->text())) return word.value;
    valid.emplace_back(word.text);
  }
  value->fail(unknown_name(what, value->text(), valid));
}

/// In quotes, a number is a name, such as a year's.
arrays::Column column_of(const Value& item) {
  const std::string literal = item.literal();
  if (item.is_quoted() || literal.empty() || !arrays::is_digit(literal.back())) return item.text();
  return item.integer();
}

}  // namespace

arrays::Request request_of(const Fields& fields, bool is_judged) {
  using arrays::DecimalMark;
  using arrays::Missing;
  arrays::Request request;
  request.is_judged = is_judged;
  request.stated_digits = stated_digits(fields);
  request.decimal =
      choice<DecimalMark>(fields, "decimal", "decimal mark",
                          {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}})
          .value_or(DecimalMark::detect);
  request.missing =
      choice<Missing>(fields, "missing", "treatment",
                      {{"zero", Missing::zero}, {"0", Missing::zero}, {"keep", Missing::keep}})
          .value_or(Missing::refuse);
  request.table.separator = choice<char>(fields, "separator", "separator",
                                         {{"comma", ','},
                                          {"semicolon", ';'},
                                          {"tab", '\t'},
                                          {"bar", '|'},
                                          {"space", ' '},
                                          {"none", '\n'}});
  if (const Value* transpose = find(fields, "transpose")) request.transpose = transpose->boolean();
  if (const Value* skip = find(fields, "skip")) request.table.skip = skip->integer();
  request.table.columns = read_sweep<arrays::Column>(fields, "columns", {}, column_of);
  return request;
}

std::optional<int> stated_digits(const Fields& fields) {
  if (const Value* value = find(fields, "precision")) {
    if (const std::optional<Precision> precision = find_name<Precision>(value->text()))
      return *precision == Precision::f32 ? 24 : 53;
  }
  return choice<int>(fields, "precision", "precision",
                     {{"f16", 11},
                      {"bf16", 8},
                      {"f32", 24},
                      {"f64", 53},
                      {"half", 11},
                      {"float16", 11},
                      {"bfloat16", 8}});
}

}  // namespace miniapp::deck
