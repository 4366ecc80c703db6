#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "miniapp/h5/attributes.hpp"
#include "miniapp/h5/result_file.hpp"

namespace miniapp::h5 {
namespace {

Index new_writer_number() { return Index{std::random_device()()} + 1; }

Attributes one_attribute(const std::string& name, Index value) {
  Attributes attributes;
  attributes.set(name, value);
  return attributes;
}

/// A write that fails halfway could damage the cases before it, so the disk is asked first. The
/// file must also never be shorter than its header says, and HDF5 would write the header first.
void reserve_space(const std::string& path, Index bytes) {
  constexpr Index for_structure = 1 << 17;
  const auto end = static_cast<Index>(std::filesystem::file_size(path));
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (static_cast<rlim_t>(end + bytes + for_structure) > limit.rlim_cur)
    throw Error(std::strerror(EFBIG));
  int error = 0;
#ifdef FALLOC_FL_KEEP_SIZE
  if (const int file = open(path.c_str(), O_WRONLY); file >= 0) {
    if (fallocate(file, FALLOC_FL_KEEP_SIZE, end, bytes + for_structure) != 0) error = errno;
    close(file);
  }
#endif
  const bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  // Resizing also gives back a partial reservation.
  std::filesystem::resize_file(
      path, static_cast<std::uintmax_t>(is_full ? end : end + bytes + for_structure));
  if (is_full) throw Error(std::strerror(error));
}

/// HDF5 would take space in blocks, and cut the file short before it records having done so.
Handle growing_access() {
  Handle access = unlocked_access();
  check(H5Pset_meta_block_size(access, 0));
  check(H5Pset_small_data_block_size(access, 0));
  return access;
}

/// A group whose links are in its own header, with room for them, so that one write adds one.
void create_list_of_cases(hid_t file, Index cases) {
  constexpr Index most = 1024;  // Beyond this, lookups need HDF5's index.
  const Handle creation(H5Pcreate(H5P_GROUP_CREATE));
  check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED));
  check(H5Pset_link_phase_change(creation, most, 0));
  check(H5Pset_est_link_info(creation, static_cast<unsigned>(std::min(cases, most)), 16));
  Handle(H5Gcreate2(file, "cases", H5P_DEFAULT, creation, H5P_DEFAULT)).close();
}

hid_t type_of(const Tensor& tensor) {
  return tensor.precision == Precision::f32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

/// Its place in the file is fixed now, so that ranks can later fill it without changing any
/// structure.
Handle create_dataset(hid_t group, const std::string& name, hid_t type, const Shape& shape) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  return Handle(
      H5Dcreate2(group, name.c_str(), type, space_of(shape), H5P_DEFAULT, creation, H5P_DEFAULT));
}

/// Writes slabs of a few megabytes: each stays far below MPI-IO's 32-bit counts, and a
/// column-major block is turned in cache.
template <class T>
void write_block(hid_t dataset, const Problem& problem, const Tensor& tensor) {
  constexpr Index slab = Index{1} << 20;
  const Triple& count = tensor.block.count;
  if (tensor.block.size() == 0) return;
  const Triple step{std::max<Index>(slab / (count[1] * count[2]), 1),
                    std::max<Index>(slab / count[2], 1), slab};
  const bool is_row_major = count[1] == 1 || count[2] == 1 || tensor.strides[2] == 1;
  std::vector<T> turned;
  for (Index item = 0; item < count[0]; item += step[0]) {
    for (Index row = 0; row < count[1]; row += step[1]) {
      for (Index column = 0; column < count[2]; column += step[2]) {
        const Triple part{std::min(step[0], count[0] - item), std::min(step[1], count[1] - row),
                          std::min(step[2], count[2] - column)};
        const Index size = part[0] * part[1] * part[2];
        const T* values = &tensor.at<T>(item, row, column);
        if (!is_row_major) {
          turned.resize(static_cast<std::size_t>(size));
          T* to = turned.data();
          for (Index b = 0; b < part[0]; ++b) {
            for (Index i = 0; i < part[1]; ++i) {
              for (Index j = 0; j < part[2]; ++j)
                *to++ = tensor.at<T>(item + b, row + i, column + j);
            }
          }
          values = turned.data();
        }
        const Triple& first = tensor.block.first;
        const Box box{problem.visible({first[0] + item, first[1] + row, first[2] + column}),
                      problem.visible(part)};
        check(H5Dwrite(dataset, native_type<T>(), space_of(box.count), select(dataset, box),
                       H5P_DEFAULT, values));
      }
    }
  }
}

/// The group of a case that has no name yet, with room for its arrays.
hobj_ref_t start_case(hid_t file, const Shape& shape, const ResultArrays& arrays) {
  const Handle group(H5Gcreate_anon(file, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Oincr_refcount(group));  // Otherwise closing would delete it.
  for (const auto& [name, tensor] : arrays) create_dataset(group, name, type_of(tensor), shape);
  hobj_ref_t reference = 0;
  check(H5Rcreate(&reference, group, ".", H5R_OBJECT, -1));
  return reference;
}

Handle open_case(hid_t file, hobj_ref_t reference) {
  return Handle(H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &reference));
}

void write_blocks(hid_t group, const Problem& problem, const ResultArrays& arrays,
                  bool owns_block) {
  for (const auto& entry : arrays) {
    const Handle dataset(H5Dopen2(group, entry.first.c_str(), H5P_DEFAULT));
    if (!owns_block) continue;
    with_precision(entry.second.precision,
                   [&](auto zero) { write_block<decltype(zero)>(dataset, problem, entry.second); });
  }
}

void finish_case(hid_t group, const Record& record) {
  write_attributes(group, record);
  for (const auto& [name, values] : record.series) {
    check(H5Dwrite(create_dataset(group, name, H5T_NATIVE_DOUBLE, {std::ssize(values)}),
                   H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  }
  check(H5Fflush(group, H5F_SCOPE_LOCAL));
  check(H5Olink(group, group, case_path(record.number_in_deck).c_str(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Odecr_refcount(group));
}

template <class F>
void naming_file(const std::string& path, const F& f) {
  try {
    f();
  } catch (const Error& error) {
    throw Error(path + ": cannot write: " + error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(path + ": cannot write: " + error.code().message());
  }
}

}  // namespace

template <class Edit>
void ResultFile::edit(const Edit& change) const {
  Handle file(H5Fopen(path_.c_str(), H5F_ACC_RDWR, growing_access()));
  Index writer = 0;
  check(H5Aread(Handle(H5Aopen(file, "writer", H5P_DEFAULT)), H5T_NATIVE_INT64, &writer));
  if (writer_ != 0 && writer != writer_)
    throw Error("another job has replaced or resumed this file");
  change(file);
  file.close();
}

void ResultFile::create(Attributes provenance) {
  writer_ = new_writer_number();
  provenance.set("format_version", format_version);
  provenance.set("complete", Index{0});
  provenance.set("writer", writer_);
  // Through a symbolic link, it is the target that is replaced.
  const std::string target = std::filesystem::weakly_canonical(path_);
  const std::string draft = target + "." + std::to_string(writer_) + ".tmp";
  try {
    naming_file(path_, [&] {
      Handle file(H5Fcreate(draft.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, unlocked_access()));
      write_attributes(file, provenance);
      create_list_of_cases(file, provenance.integer("cases"));
      file.close();
      std::filesystem::rename(draft, target);
    });
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
}

void ResultFile::take_over() {
  const Index writer = new_writer_number();
  naming_file(path_, [&] {
    edit([&](hid_t file) { write_attributes(file, one_attribute("writer", writer)); });
  });
  writer_ = writer;
}

void ResultFile::write(const Record& record, const Problem& problem, const ResultArrays& arrays,
                       bool owns_block) const {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm_, &rank);
  MPI_Comm_size(comm_, &ranks);
  const Shape shape = problem.result_shape();
  const bool is_shared = ranks > 1 && !arrays.empty() && !shape.empty() && size_of(shape) > 0;
  Index array_bytes = 0;
  for (const auto& [name, tensor] : arrays)
    array_bytes += size_of(shape) * bytes_of(tensor.precision);
  Index series_bytes = 0;
  for (const auto& [name, values] : record.series)
    series_bytes += std::ssize(values) * Index{sizeof(double)};
  naming_file(path_, [&] {
    hobj_ref_t unnamed = 0;
    if (rank == 0) {
      reserve_space(path_, array_bytes + series_bytes);
      edit([&](hid_t file) {
        unnamed = start_case(file, shape, arrays);
        if (is_shared) return;
        write_blocks(open_case(file, unnamed), problem, arrays, true);
        finish_case(open_case(file, unnamed), record);
      });
    }
    if (!is_shared) return;
    MPI_Bcast(&unnamed, sizeof(unnamed), MPI_BYTE, 0, comm_);
    const Handle access = unlocked_access();
    check(H5Pset_fapl_mpio(access, comm_, MPI_INFO_NULL));
    check(H5Pset_all_coll_metadata_ops(access, true));
    // To MPI-IO, what comes before a colon in a relative path would name a file system.
    Handle file(H5Fopen(std::filesystem::absolute(path_).c_str(), H5F_ACC_RDWR, access));
    write_blocks(open_case(file, unnamed), problem, arrays, owns_block);
    file.close();
    MPI_Barrier(comm_);
    if (rank != 0) return;
    reserve_space(path_, series_bytes);
    edit([&](hid_t alone) { finish_case(open_case(alone, unnamed), record); });
  });
}

void ResultFile::mark_complete() const {
  naming_file(path_, [&] {
    edit([](hid_t file) { write_attributes(file, one_attribute("complete", 1)); });
  });
}

}  // namespace miniapp::h5
