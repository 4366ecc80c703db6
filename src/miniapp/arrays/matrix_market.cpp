// NIST's Matrix Market format.

#include <fmt/format.h>

#include "miniapp/arrays/lines.hpp"
#include "miniapp/arrays/number.hpp"
#include "miniapp/arrays/printed_digits.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

struct Banner {
  bool is_vector;
  bool is_dense;
  bool is_pattern;
  int mirror;  // the sign of the triangle that is not stored, or zero if all is stored
};

Banner parse_banner(std::string_view text) {
  const std::string head = lower_case(text.substr(0, 1024));
  const std::size_t start = head.find("%matrixmarket");
  if (start == std::string::npos)
    throw TextError(1, 1, "a Matrix Market file starts with %%MatrixMarket");
  const std::string banner = head.substr(start, head.find_first_of("\r\n", start) - start);
  const auto says = [&](std::string_view word) { return banner.find(word) != std::string::npos; };
  if (says("complex")) refuse_complex();
  const bool is_mirrored = says("symmetric") || says("hermitian");
  if (says("array") == says("coordinate") || is_mirrored == says("general") ||
      (says("array") && says("pattern")) ||
      !(says("real") || says("double") || says("integer") || says("pattern"))) {
    throw TextError(1, 1,
                    "the banner must give array or coordinate; real, integer or pattern; and "
                    "general, symmetric or skew-symmetric");
  }
  if (says("vector") && is_mirrored) throw TextError(1, 1, "a vector cannot be symmetric");
  return {says("vector"), says("array"), says("pattern"), says("skew") ? -1 : is_mirrored ? 1 : 0};
}

/// An entry that is stored along with its image may be meant once, or twice.
void add_mirror_images(std::vector<Entry>& entries, Index rows, int sign) {
  std::vector<Index> above_diagonal;
  std::vector<Entry> images;
  images.reserve(entries.size());
  for (const Entry& entry : entries) {
    const Index image = entry.index % rows * rows + entry.index / rows;
    if (image != entry.index) images.push_back({image, sign * entry.value});
    if (image < entry.index) above_diagonal.push_back(entry.index);
  }
  std::sort(above_diagonal.begin(), above_diagonal.end());
  for (const Entry& image : images) {
    if (!std::binary_search(above_diagonal.begin(), above_diagonal.end(), image.index)) continue;
    throw InputError(
        fmt::format("the entry in row {}, column {} (counting from 1, as the file does) is given "
                    "along with its mirror image; if the file holds both triangles, its banner "
                    "must say general",
                    image.index % rows + 1, image.index / rows + 1));
  }
  entries.insert(entries.end(), images.begin(), images.end());
}

class Reader {
 public:
  Reader(std::string_view text, const Request& request)
      : banner_(parse_banner(text)),
        axes_(banner_.is_vector ? 1 : 2),
        lines_(text),
        is_judged_(request.is_judged),
        digits_(is_judged_) {}

  std::shared_ptr<Array> read() {
    if (!next_row(banner_.is_dense ? axes_ : axes_ + 1))
      throw InputError("the file is truncated: it has no sizes");
    shape_ = {integer(0, 0, Index{1} << 53), banner_.is_vector ? 1 : integer(1, 0, Index{1} << 53)};
    const Index size = checked_size(shape_);
    if (banner_.mirror != 0 && shape_[0] != shape_[1])
      lines_.fail(fields_[0].data(), "a symmetric matrix must be square");
    const Index stored = banner_.mirror == 0 ? size : (size + banner_.mirror * shape_[0]) / 2;
    const Index expected = banner_.is_dense ? stored : integer(axes_, 0, Index{1} << 53);
    // The header may lie, but an entry takes at least two bytes.
    entries_.reserve(std::min(static_cast<std::size_t>(expected), lines_.rest().size() / 2));
    row_ = banner_.mirror < 0 ? 1 : 0;
    const std::size_t width = (banner_.is_dense ? 0 : axes_) + (banner_.is_pattern ? 0 : 1);
    for (Index count = 0; count < expected; ++count) {
      if (!next_row(width, count + 1 < expected)) {
        throw InputError(fmt::format(
            "the file is truncated: its header calls for {} entries, and it ends at line {}",
            expected, lines_.number()));
      }
      read_entry();
    }
    if (lines_.next())
      lines_.fail(lines_.line().data(),
                  fmt::format("the header calls for only {} entries", expected));
    std::shared_ptr<Array> half_units;
    if (is_judged_) {
      std::vector<Entry> entries = entries_;
      const std::vector<double> halves = digits_.half_units();
      for (std::size_t i = 0; i < entries.size(); ++i) entries[i].value = halves[i];
      half_units = finish(std::move(entries), 1);
    }
    auto array = finish(std::move(entries_), banner_.mirror);
    array->half_units = half_units;
    digits_.note_rounding(*array);
    return array;
  }

 private:
  /// A last line is not parsed if more should follow, since it may be cut short too.
  bool next_row(std::size_t count, bool more_follow = false) {
    if (!lines_.next() || (more_follow && lines_.rest().empty())) return false;
    lines_.split(' ', fields_);
    if (fields_.size() != count)
      lines_.fail(lines_.line().data(),
                  fmt::format("expected {} numbers, and found {}", count, fields_.size()));
    return true;
  }

  [[nodiscard]] Index integer(std::size_t field, Index least, Index most) const {
    const std::string_view text = fields_[field];
    const std::optional<Index> value = parse_plain<Index>(text);
    if (!value || *value < least || *value > most) {
      lines_.fail(text.data(),
                  fmt::format("{} is not an integer from {} to {}", in_quotes(text), least, most));
    }
    return *value;
  }

  void read_entry() {
    if (!banner_.is_dense) {
      row_ = integer(0, 1, shape_[0]) - 1;
      column_ = banner_.is_vector ? 0 : integer(1, 1, shape_[1]) - 1;
    }
    const std::optional<double> value = banner_.is_pattern ? 1 : parse_number(fields_.back());
    if (!value)
      lines_.fail(fields_.back().data(),
                  in_quotes(fields_.back()) + " is not a number that a double can hold");
    entries_.push_back({column_ * shape_[0] + row_, *value});
    digits_.add(banner_.is_pattern ? "" : fields_.back(), *value);
    if (banner_.is_dense && ++row_ == shape_[0]) {
      ++column_;
      row_ = banner_.mirror == 0 ? 0 : column_ + (banner_.mirror < 0 ? 1 : 0);
    }
  }

  /// Adds the triangle that is not stored, with this sign.
  [[nodiscard]] std::shared_ptr<Array> finish(std::vector<Entry> entries, int sign) const {
    if (banner_.mirror != 0) add_mirror_images(entries, shape_[0], sign);
    auto array = sparse_array(banner_.is_vector ? Shape{shape_[0]} : shape_, std::move(entries));
    array->column_major = true;
    if (banner_.is_dense) array->entries = nullptr;
    return array;
  }

  Banner banner_;
  std::size_t axes_;
  Lines lines_;
  bool is_judged_;
  PrintedDigits digits_;
  Fields fields_;
  Shape shape_;
  Index row_ = 0;
  Index column_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace

std::shared_ptr<Array> parse_matrix_market(std::string_view text, const Request& request) {
  return Reader(text, request).read();
}

}  // namespace miniapp::arrays
