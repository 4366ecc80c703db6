#include "miniapp/h5/result_writer.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "miniapp/h5/attributes.hpp"
#include "miniapp/h5/datasets.hpp"
#include "miniapp/h5/file_lock.hpp"
#include "miniapp/h5/result_reader.hpp"

namespace miniapp::h5 {
namespace {

/// The file must never be shorter than its header says, and HDF5 may write the header first. It
/// gives back what it has not used when it closes the file.
void reserve_space(const std::string& path, Index bytes) {
  const auto end = static_cast<Index>(std::filesystem::file_size(path));
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (static_cast<rlim_t>(end + bytes) > limit.rlim_cur) throw Error(std::strerror(EFBIG));
  int error = 0;
#ifdef FALLOC_FL_KEEP_SIZE
  if (const int file = open(path.c_str(), O_WRONLY); file >= 0) {
    if (fallocate(file, FALLOC_FL_KEEP_SIZE, end, bytes) != 0) error = errno;
    close(file);
  }
#endif
  const bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  // Resizing also gives back a partial reservation.
  std::filesystem::resize_file(path, static_cast<std::uintmax_t>(is_full ? end : end + bytes));
  if (is_full) throw Error(std::strerror(error));
}

Handle open_with_room(const std::string& path, Index bytes) {
  reserve_space(path, bytes);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // From this version of the format on, HDF5 keeps a checksum in every header.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // HDF5 would take space in blocks, and cut the file short before it records having done so.
  check(H5Pset_meta_block_size(access, 0));
  check(H5Pset_small_data_block_size(access, 0));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
}

void write_blocks(hid_t group, const Problem& problem, const ResultArrays& arrays,
                  bool owns_block) {
  for (const auto& [name, tensor] : arrays) {
    const Handle dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
    if (owns_block) write_block(dataset, problem, tensor);
  }
}

void write_record(hid_t group, const Record& record) {
  for (const auto& [name, values] : record.series) {
    check(H5Dwrite(create_dataset(group, name, Precision::f64, {std::ssize(values)}, false),
                   H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  }
  write_attributes(group, record);
}

Address write_verdicts(hid_t file, const std::vector<Attributes>& verdicts) {
  const Address address = create_unnamed_group(file, verdicts.size());
  const Handle list = open_at(file, address);
  Index number = 0;
  for (const Attributes& verdict : verdicts) {
    const Address entry = create_unnamed_group(file, 0);
    write_attributes(open_at(file, entry), verdict);
    add_link(list, member_name(number++), entry);
  }
  return address;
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

void ResultWriter::start(const std::string& path, Attributes provenance, Listing listing) {
  writer_ = Index{std::random_device()()} + 1;
  provenance.set(of_run::writer, writer_);
  const auto cases = static_cast<std::size_t>(provenance[of_run::cases]);
  catalog_ = Catalog(std::move(provenance), std::move(listing), cases);
  catalog_.commit(open_with_room(path, catalog_.bytes_to_commit()), path);
}

void ResultWriter::create(Attributes provenance) {
  provenance.set(of_run::format_version, format_version);
  provenance.set(of_run::complete, Index{0});
  const std::string draft = hidden_beside(path_, "draft");
  unlink(draft.c_str());  // A killed job may have left one.
  try {
    naming_file(path_, [&] {
      create_switchable_file(draft);
      start(draft, std::move(provenance), {});
      // Through a symbolic link, it is the target that is replaced.
      std::filesystem::rename(draft, std::filesystem::weakly_canonical(path_));
    });
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
}

void ResultWriter::take_over(Attributes provenance) {
  naming_file(path_, [&] {
    Listing listing = list_contents(open_to_read(path_));
    start(path_, std::move(provenance), std::move(listing));
  });
}

Handle ResultWriter::open_to_add(Index bytes) const {
  Handle file = open_with_room(path_, bytes + catalog_.bytes_to_commit());
  Index writer = 0;
  check(
      H5Aread(Handle(H5Aopen(file, of_run::writer.name, H5P_DEFAULT)), H5T_NATIVE_INT64, &writer));
  if (writer != writer_) throw Error("another job has replaced or resumed this file");
  return file;
}

Handle ResultWriter::open_on_all_ranks() const {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_mpio(access, comm_, MPI_INFO_NULL));
  check(H5Pset_all_coll_metadata_ops(access, true));
  // ROMIO takes whatever comes before a colon for the name of a file system, and refuses one that
  // it does not know. It then needs to be given one. Open MPI's own MPI-IO would refuse that.
  const std::string path = std::filesystem::absolute(path_);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, access);
  if (file >= 0 || path.find(':') == std::string::npos) return Handle(file);
  return Handle(H5Fopen(("ufs:" + path).c_str(), H5F_ACC_RDWR, access));
}

void ResultWriter::commit_case(Handle file, Address address, const Record& record) {
  write_record(open_at(file, address), record);
  catalog_.add_case(member_name(record.number_in_deck), address);
  catalog_.commit(std::move(file), path_);
}

void ResultWriter::write(const Record& record, const Problem& problem, const ResultArrays& arrays,
                         bool owns_block) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm_, &rank);
  MPI_Comm_size(comm_, &ranks);
  const Shape shape = problem.result_shape();
  const bool is_shared = ranks > 1 && !arrays.empty() && !shape.empty() && size_of(shape) > 0;
  Index array_bytes = 0;
  for (const auto& [name, tensor] : arrays)
    array_bytes += size_of(shape) * bytes_of(tensor.precision);
  Index record_bytes = bytes_to_store(record);
  for (const auto& [name, values] : record.series)
    record_bytes += std::ssize(values) * Index{sizeof(double)};
  naming_file(path_, [&] {
    Address address = 0;
    if (rank == 0) {
      Handle file = open_to_add(array_bytes + record_bytes);
      address = create_unnamed_group(file, arrays.size() + record.series.size());
      for (const auto& [name, tensor] : arrays)
        create_dataset(open_at(file, address), name, tensor.precision, shape, is_shared);
      if (!is_shared) {
        write_blocks(open_at(file, address), problem, arrays, true);
        return commit_case(std::move(file), address, record);
      }
      file.close();
    }
    if (!is_shared) return;
    MPI_Bcast(&address, sizeof(address), MPI_BYTE, 0, comm_);
    Handle file = open_on_all_ranks();
    write_blocks(open_at(file, address), problem, arrays, owns_block);
    file.close();
    MPI_Barrier(comm_);
    if (rank == 0) commit_case(open_to_add(record_bytes), address, record);
  });
}

void ResultWriter::finish(const std::vector<Attributes>& verdicts) {
  Index bytes = 0;
  for (const Attributes& verdict : verdicts) bytes += bytes_to_store(verdict);
  naming_file(path_, [&] {
    Handle file = open_to_add(bytes);
    if (!verdicts.empty()) catalog_.set_member("verdicts", write_verdicts(file, verdicts));
    catalog_.set_attribute(of_run::complete, 1);
    catalog_.commit(std::move(file), path_);
  });
}

}  // namespace miniapp::h5
