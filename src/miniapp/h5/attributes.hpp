#pragma once

#include "miniapp/h5/handle.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::h5 {

/// The value of an attribute that is one string of variable length, in its own `type`.
std::string read_variable_text(hid_t attribute, hid_t type);

/// Sets what write_attributes needs in an object's creation properties.
void prepare_for_attributes(hid_t creation);

/// The object must have none yet. Adds a checksum of their text, since HDF5 keeps none.
void write_attributes(hid_t object, const Attributes& attributes);

/// At least the room that a group with these attributes takes.
Index bytes_to_store(const Attributes& attributes);

/// Skips attributes of types that this program does not write. Throws Error if the text is damaged.
Attributes read_attributes(hid_t object);

}  // namespace miniapp::h5
