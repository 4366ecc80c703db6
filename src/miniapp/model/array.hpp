#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/model/shape.hpp"

namespace miniapp {

/// The narrowest of float, double and long double that holds an array's values exactly.
enum class Holder { as_float, as_double, as_long_double };

/// A value that a sparse array stores.
struct Entry {
  Index index;  // in the stored order
  double value;
};

/// A user's array, from a file or a deck.
class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  virtual ~Array() = default;

  std::string label;  // for messages: the file, and the name in it
  Shape shape;        // logical, as the program that wrote it would show it
  Holder holder = Holder::as_double;
  int digits = 53;            // of its binary floating-point format; 0 for integers
  bool column_major = false;  // stored with the first index fastest
  bool batch_last = false;    // MATLAB's pages
  std::vector<std::string> notes;
  /// Every file that the values come from: the one that was named, and any that it links to.
  std::vector<std::string> source_files;
  /// For a result that is to be judged: the significand digits of the `precision` given beside it.
  std::optional<int> stated_digits;
  /// For decimal text that is to be judged: how far printing may have moved each value.
  std::shared_ptr<const Array> half_units;
  /// For a file in a sparse format: all that it stores, by rising index.
  std::shared_ptr<const std::vector<Entry>> entries;

  [[nodiscard]] Shape stored_shape() const {
    return column_major ? Shape(shape.rbegin(), shape.rend()) : shape;
  }

  /// Reads a box of the stored shape in row-major order, as the holder's type.
  virtual void read(const Box& box, void* values) const = 0;
};

}  // namespace miniapp
