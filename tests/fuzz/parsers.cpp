// Any input must be read, or refused with an InputError. The first byte picks the parser.

#include <cstdint>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/load.hpp"
#include "miniapp/arrays/matlab.hpp"
#include "miniapp/arrays/matlab_elements.hpp"
#include "miniapp/deck/deck.hpp"
#include "miniapp/deck/file_keys.hpp"
#include "miniapp/formula/parser.hpp"
#include "miniapp/h5/handle.hpp"

namespace miniapp {
namespace {

void read_start(const Array& array) {
  const Index count = std::min<Index>(size_of(array.shape), 1000);
  arrays::values_of(array, size_of(array.shape) - count, count);
  if (array.half_units) arrays::values_of(*array.half_units, 0, count);
}

/// The path of a file in memory.
std::string file_holding(const std::string& bytes) {
  static const int file = memfd_create("array", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

/// The input starts at the header's mark of byte order. matio would supply the shape.
arrays::MatlabElements matlab_elements(const std::string& bytes) {
  return arrays::MatlabElements(
      std::make_shared<const arrays::InputFile>(file_holding(std::string(126, ' ') + bytes)));
}

/// The text's first line is a deck's keys for it, and the rest is the table.
void parse_table_with_keys(const std::string& text) {
  const std::size_t end = std::min(text.find('\n'), text.size());
  const deck::Fields keys = deck::Value::parse(text.substr(0, end), "keys")
                                .fields({"columns", "skip", "separator", "decimal"});
  read_start(*arrays::parse_text(text.substr(end), deck::request_of(keys, text.size() % 2 == 0)));
}

void parse(char kind, const std::string& text) {
  const arrays::Request request{"", {}, arrays::DecimalMark::detect, text.size() % 2 == 0};
  if (kind == 't') read_start(*arrays::parse_text(text, request));
  if (kind == 'm') read_start(*arrays::parse_matrix_market(text, request));
  if (kind == 'n') read_start(*arrays::open({file_holding("\x93NUMPY" + text)}));
  if (kind == 'k') parse_table_with_keys(text);
  if (kind == 'e') read_start(*matlab_elements(text).values_of({0}, {2, 3}));
  if (kind == 's') read_start(*matlab_elements(text).sparse_values_of({0, 1}, {2, 3}));
  if (kind == '4') read_start(*arrays::open_matlab4({file_holding(text)}));
  if (kind == 'f') formula::parse(text);
  // A deck that names a file would open whatever the fuzzer spelt.
  if (kind == 'd' && lower_case(text).find("file") == std::string::npos &&
      text.find_first_of(std::string("\\\0", 2)) == std::string::npos) {
    deck::parse("deck.yaml", text);
  }
}

}  // namespace
}  // namespace miniapp

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  miniapp::h5::start();
  try {
    if (size > 0) miniapp::parse(static_cast<char>(data[0]), {data + 1, data + size});
  } catch (const miniapp::InputError&) {
    return 0;
  }
  return 0;
}
