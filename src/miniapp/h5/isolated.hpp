#pragma once
// HDF5 trusts what it reads: on a damaged file it can crash, corrupt memory or loop for ever.

#include <functional>
#include <string>

namespace miniapp::h5 {

/// Runs `read` in a child process, and returns its bytes. Throws the InputError that it throws.
/// Any other failure becomes an InputError about `label`: an exception, a crash, or a few seconds
/// of CPU time without a call of `note_progress`. The child must use neither MPI nor threads.
std::string isolated(const std::string& label, const std::function<std::string()>& read);

/// Does nothing outside such a child.
void note_progress();

}  // namespace miniapp::h5
