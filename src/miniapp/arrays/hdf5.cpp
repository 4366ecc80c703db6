#include <algorithm>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using h5::Handle;

class Dataset final : public Array {
 public:
  explicit Dataset(Handle dataset) : dataset_(std::move(dataset)) {
    const Handle type(H5Dget_type(dataset_));
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
        H5Tget_member_class(type, 0) == H5T_FLOAT && H5Tget_member_class(type, 1) == H5T_FLOAT) {
      refuse_complex();
    }
    // h5py stores booleans as an enumeration.
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
      throw InputError("the array does not hold real numbers");
    describe_type(*this, type);
    shape = h5::shape_of(Handle(H5Dget_space(dataset_)));
    checked_size(shape);
  }

  void read(const Box& box, void* values) const override {
    h5::check(H5Dread(dataset_, type_of(holder), h5::space_of(box.count), h5::select(dataset_, box),
                      H5P_DEFAULT, values));
  }

 private:
  Handle dataset_;
};

bool is_dataset(hid_t file, const std::string& path) {
  const hid_t dataset = H5Dopen2(file, path.c_str(), H5P_DEFAULT);
  return dataset >= 0 && H5Dclose(dataset) >= 0;
}

}  // namespace

std::shared_ptr<Array> open_hdf5(const Request& request) {
  const Handle file = h5::open_to_read(request.path);
  std::string name = request.name.value_or("");
  if (!is_dataset(file, name)) {
    std::vector<std::string> names = h5::links_in(file, true);
    std::erase_if(names, [&](const std::string& path) { return !is_dataset(file, path); });
    name = choose_array(request.name, names);
  }
  // Slabs cut across compressed chunks, which would otherwise be unpacked once for each slab.
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  h5::check(H5Pset_chunk_cache(access, 10007, std::size_t{256} << 20, 1.0));
  auto array = std::make_shared<Dataset>(Handle(H5Dopen2(file, name.c_str(), access)));
  array->label = name;
  return array;
}

}  // namespace miniapp::arrays
