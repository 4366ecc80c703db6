#pragma once
// HDF5's C interface with ownership and exceptions.

#include <stdexcept>
#include <string>
#include <utility>

#include <hdf5.h>

#include "miniapp/model/shape.hpp"

namespace miniapp::h5 {

/// The message is HDF5's own account of the cause. Callers add the file.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Stops HDF5 from printing errors, and from closing files by itself at exit.
void start();

[[noreturn]] void throw_last_error();

template <class Status>
Status check(Status status) {
  if (status < 0) throw_last_error();
  return status;
}

/// Owns any identifier.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  /// Closing a file writes to it, so it can fail.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_ = H5I_INVALID_HID;
};

Handle open_to_read(const std::string& path);

Handle space_of(const Shape& shape);
Shape shape_of(hid_t space);
/// The dataset's space, with the box selected.
Handle select(hid_t dataset, const Box& box);
Handle select(hid_t dataset, const std::vector<Box>& boxes);

template <class T>
hid_t native_type() {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>);
  return std::is_same_v<T, float> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

/// The paths of all that is below a group, or only of its own members, in the order of their names.
std::vector<std::string> links_in(hid_t group, bool recursive);

}  // namespace miniapp::h5
