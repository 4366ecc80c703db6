#pragma once

#include "miniapp/h5/handle.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::h5 {

/// An attribute that exists is overwritten in place, and must keep its type.
void write_attributes(hid_t object, const Attributes& attributes);

/// Skips attributes of types that this program does not write.
Attributes read_attributes(hid_t object);

}  // namespace miniapp::h5
