// Compiled once for each precision. Without a device, the tests compile it for a host space.

#include "samesum/device/engine.hpp"

namespace samesum::detail {

template std::unique_ptr<Engine<SAMESUM_REAL>> device_engine(
    const Teams<Kokkos::DefaultExecutionSpace>&, Workspace*);

}  // namespace samesum::detail
