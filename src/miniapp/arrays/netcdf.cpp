// netCDF's conventions, which many plain HDF5 files follow too: packed values, and missing ones.

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/hdf5.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using h5::Handle;

constexpr long double infinity = std::numeric_limits<long double>::infinity();

/// The marks and limits are stored values, before any scale.
struct Conventions {
  std::vector<long double> marks;
  long double least = -infinity;
  long double most = infinity;
  long double unsigned_shift = 0;  // of the negative values, where a signed type stands in
  std::optional<double> scale;
  std::optional<double> offset;
  bool unpacks_to_floats = true;

  [[nodiscard]] bool is_packed() const { return scale || offset; }
  [[nodiscard]] bool is_plain() const {
    return marks.empty() && least == -infinity && most == infinity && unsigned_shift == 0 &&
           !is_packed();
  }
};

std::optional<long double> single_number(hid_t dataset, const char* name) {
  if (!has_attribute(dataset, name)) return std::nullopt;
  const std::vector<long double> numbers = numbers_attribute(dataset, name);
  if (numbers.size() != 1)
    throw InputError(fmt::format("its attribute {} is not one number", name));
  return numbers[0];
}

void read_marks(hid_t dataset, Conventions& rules) {
  rules.marks = numbers_attribute(dataset, "_FillValue");
  // What was never written holds HDF5's own fill value, which is where netCDF's default is.
  long double fill = 0;
  if (rules.marks.empty() &&
      H5Pget_fill_value(Handle(H5Dget_create_plist(dataset)), H5T_NATIVE_LDOUBLE, &fill) >= 0 &&
      fill != 0)
    rules.marks.push_back(fill);
  for (const long double mark : numbers_attribute(dataset, "missing_value"))
    rules.marks.push_back(mark);
  const auto limit = [&](const char* name, std::size_t end, long double usual) {
    const std::vector<long double> range = numbers_attribute(dataset, "valid_range");
    const std::vector<long double> alone = numbers_attribute(dataset, name);
    return range.size() == 2 ? range[end] : alone.size() == 1 ? alone[0] : usual;
  };
  rules.least = limit("valid_min", 0, -infinity);
  rules.most = limit("valid_max", 1, infinity);
}

Conventions conventions_of(hid_t dataset, Missing missing) {
  Conventions rules;
  if (missing != Missing::keep) read_marks(dataset, rules);
  const Handle type(H5Dget_type(dataset));
  if (H5Tget_class(type) == H5T_INTEGER &&
      lower_case(text_attribute(dataset, "_Unsigned")) == "true")
    rules.unsigned_shift = std::ldexp(1.0L, static_cast<int>(8 * H5Tget_size(type)));
  for (const auto& [name, number] :
       {std::pair{"scale_factor", &rules.scale}, {"add_offset", &rules.offset}}) {
    const std::optional<long double> given = single_number(dataset, name);
    if (!given) continue;
    *number = static_cast<double>(*given);
    const Handle its_type(H5Aget_type(Handle(H5Aopen(dataset, name, H5P_DEFAULT))));
    rules.unpacks_to_floats &=
        H5Tget_class(its_type) == H5T_FLOAT && H5Tget_size(its_type) <= sizeof(float);
  }
  return rules;
}

class DecodedArray final : public Array {
 public:
  DecodedArray(std::shared_ptr<const Array> stored, Conventions rules, Missing missing)
      : stored_(std::move(stored)), rules_(std::move(rules)), missing_(missing) {
    shape = stored_->shape;
    holder = stored_->holder;
    digits = stored_->digits;
    if (!rules_.is_packed()) return;
    // Unpacked values have the type of the scale, as the conventions say.
    describe_type(*this, holder == Holder::as_float && rules_.unpacks_to_floats
                             ? H5T_NATIVE_FLOAT
                             : H5T_NATIVE_DOUBLE);
    holder = std::max(holder, stored_->holder);
    notes.push_back(fmt::format("unpacked with scale_factor {} and add_offset {}",
                                rules_.scale.value_or(1), rules_.offset.value_or(0)));
  }

  void read(const Box& box, void* values) const override {
    stored_->read(box, values);
    h5::check(H5Tconvert(type_of(stored_->holder), type_of(holder),
                         static_cast<std::size_t>(size_of(box.count)), values, nullptr,
                         H5P_DEFAULT));
    if (holder == Holder::as_float) return decode<float>(box, static_cast<float*>(values));
    if (holder == Holder::as_double) return decode<double>(box, static_cast<double*>(values));
    decode<double>(box, static_cast<long double*>(values));
  }

 private:
  template <class Unpacked, class Held>
  void decode(const Box& box, Held* values) const {
    const auto shift = static_cast<Held>(rules_.unsigned_shift);
    const auto shifted = [&](Held x) { return x < 0 ? x + shift : x; };
    // An attribute may be a double beside values that are floats.
    const auto as_stored = [&](long double x) {
      const bool is_single = stored_->digits > 0 && stored_->holder == Holder::as_float;
      return shifted(is_single ? static_cast<float>(x) : static_cast<Held>(x));
    };
    std::vector<Held> marks(rules_.marks.size());
    std::transform(rules_.marks.begin(), rules_.marks.end(), marks.begin(), as_stored);
    const bool marks_nan =
        std::any_of(marks.begin(), marks.end(), [](Held x) { return std::isnan(x); });
    const Held least = as_stored(rules_.least);
    const Held most = as_stored(rules_.most);
    const bool is_packed = rules_.is_packed();
    const auto scale = static_cast<Unpacked>(rules_.scale.value_or(1));
    const auto offset = static_cast<Unpacked>(rules_.offset.value_or(-0.0));
    for (Index i = 0, count = size_of(box.count); i < count; ++i) {
      const Held x = shifted(values[i]);
      if (x < least || x > most || (marks_nan && std::isnan(x)) ||
          std::find(marks.begin(), marks.end(), x) != marks.end()) {
        if (missing_ == Missing::refuse) refuse(box, i, static_cast<double>(x));
        values[i] = 0;
      } else {
        values[i] = is_packed ? static_cast<Unpacked>(x) * scale + offset : x;
      }
    }
  }

  [[noreturn]] static void refuse(const Box& box, Index place, double value) {
    Shape at = coordinates_of(place, box.count);
    for (std::size_t axis = 0; axis < at.size(); ++axis) at[axis] += box.first[axis];
    throw InputError(fmt::format(
        "the file marks element ({}), which holds {}, as missing: it is a fill value, or outside "
        "the valid range. Give `missing: zero` beside `file` to count such values as zero, or "
        "`missing: keep` to take them as they are",
        fmt::join(at, ", "), value));
  }

  std::shared_ptr<const Array> stored_;
  Conventions rules_;
  Missing missing_;
};

}  // namespace

std::shared_ptr<Array> with_conventions(std::shared_ptr<Array> stored, hid_t dataset,
                                        Missing missing) {
  Conventions rules = conventions_of(dataset, missing);
  if (rules.is_plain()) return stored;
  return std::make_shared<DecodedArray>(std::move(stored), std::move(rules), missing);
}

}  // namespace miniapp::arrays
