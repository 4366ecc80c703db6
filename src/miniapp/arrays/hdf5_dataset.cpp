#include <algorithm>
#include <climits>

extern "C" {
#include <lzf.h>
}

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/hdf5.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/h5/attributes.hpp"

namespace miniapp::arrays {
namespace {

using h5::Handle;

/// h5py's own filter, for reading. Its third parameter is the size of a chunk.
std::size_t unpack_lzf(unsigned flags, std::size_t count, const unsigned parameters[],
                       std::size_t bytes, std::size_t* capacity, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0 || count < 3 || bytes > UINT_MAX) return 0;
  // A checksum that an earlier filter added comes on top of the chunk.
  const unsigned room = parameters[2] + 4;
  void* plain = H5allocate_memory(room, false);
  if (plain == nullptr) return 0;
  const unsigned size = lzf_decompress(*buffer, static_cast<unsigned>(bytes), plain, room);
  const bool is_whole = size >= parameters[2];
  if (is_whole) {
    std::swap(*buffer, plain);
    *capacity = room;
  }
  H5free_memory(plain);
  return is_whole ? size : 0;
}

void register_lzf() {
  constexpr H5Z_filter_t lzf = 32000;
  static const H5Z_class2_t filter{H5Z_CLASS_T_VERS, lzf,     0,         1, "lzf",
                                   nullptr,          nullptr, unpack_lzf};
  static const herr_t status = H5Zregister(&filter);
  h5::check(status);
}

class Dataset final : public Array {
 public:
  explicit Dataset(std::function<Handle()> open) : open_(std::move(open)) {
    const Handle dataset = open_();
    const Handle type(H5Dget_type(dataset));
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
        H5Tget_member_class(type, 0) == H5T_FLOAT && H5Tget_member_class(type, 1) == H5T_FLOAT) {
      refuse_complex();
    }
    // h5py stores booleans as an enumeration, and PyTables as a bitfield.
    is_bitfield_ = kind == H5T_BITFIELD && H5Tget_size(type) <= 8;
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM && !is_bitfield_)
      throw InputError("the array does not hold real numbers");
    describe_type(*this, type);
    shape = h5::shape_of(Handle(H5Dget_space(dataset)));
    checked_size(shape);
  }

  void read(const Box& box, void* values) const override {
    const Handle dataset = open_();
    const auto read_as = [&](hid_t type) {
      h5::check(H5Dread(dataset, type, h5::space_of(box.count), h5::select(dataset, box),
                        H5P_DEFAULT, values));
    };
    if (!is_bitfield_) return read_as(type_of(holder));
    // HDF5 converts a bitfield only to another, whose bytes are then an unsigned integer's.
    const bool is_wide = holder != Holder::as_float;
    read_as(is_wide ? H5T_NATIVE_B64 : H5T_NATIVE_B32);
    h5::check(H5Tconvert(is_wide ? H5T_NATIVE_UINT64 : H5T_NATIVE_UINT32, type_of(holder),
                         static_cast<std::size_t>(size_of(box.count)), values, nullptr,
                         H5P_DEFAULT));
  }

 private:
  std::function<Handle()> open_;
  bool is_bitfield_;
};

}  // namespace

std::shared_ptr<Array> open_dataset(hid_t file, const std::string& name, Missing missing) {
  register_lzf();
  SourcedDataset sourced = open_with_sources(file, name);
  auto array = with_conventions(std::make_shared<Dataset>(sourced.open), sourced.open(), missing);
  array->source_files = std::move(sourced.files);
  return array;
}

bool has_attribute(hid_t object, const char* name) { return H5Aexists(object, name) > 0; }

std::string text_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING ||
      H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    return {};
  if (H5Tis_variable_str(type) > 0) return h5::read_variable_text(attribute, type);
  std::string text(H5Tget_size(type), '\0');
  h5::check(H5Aread(attribute, type, text.data()));
  return text.substr(0, text.find('\0'));
}

std::vector<long double> numbers_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(Handle(H5Aget_type(attribute)));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) return {};
  std::vector<long double> numbers(
      static_cast<std::size_t>(checked_size(h5::shape_of(Handle(H5Aget_space(attribute))))));
  if (!numbers.empty()) h5::check(H5Aread(attribute, H5T_NATIVE_LDOUBLE, numbers.data()));
  return numbers;
}

}  // namespace miniapp::arrays
