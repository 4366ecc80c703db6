#include "bindings/common/call.hpp"

#include <stdexcept>

#include <dlfcn.h>

namespace samesum::bindings {
namespace {

struct NamedMode {
  std::string_view name;
  Mode mode;
};
/// In the order of their numbers. Zero is the default.
constexpr NamedMode modes[] = {{"exact", Mode::exact},
                               {"pairwise", Mode::pairwise},
                               {"kahan", Mode::kahan},
                               {"double", Mode::doubled},
                               {"naive", Mode::naive}};

/// The library for MPI is the one beside this one.
auto load_call_among_ranks(const std::string& function) {
  Dl_info self{};
  dladdr(modes, &self);
  const std::string own_path = self.dli_fname;
  const std::string path = own_path.substr(0, own_path.rfind('/') + 1) + "libsamesum_mpi.so";
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "samesum_call_among_ranks");
  if (entry == nullptr)
    throw std::runtime_error(function + ": comm needs a samesum built with MPI: " + dlerror());
  return reinterpret_cast<decltype(&samesum_call_among_ranks)>(entry);
}

}  // namespace

Call Call::in_mode(int number) const {
  if (number < 0 || number >= std::ssize(modes))
    refuse("there is no mode number " + std::to_string(number));
  return {function, peers, modes[number].mode};
}

Call Call::in_mode(std::string_view name) const {
  for (const NamedMode& known : modes) {
    if (known.name == name) return {function, peers, known.mode};
  }
  refuse("there is no mode '" + std::string(name) +
         "'. The modes are exact, pairwise, kahan, double and naive");
}

void Call::refuse(const std::string& complaint) const {
  peers.agree({function, complaint});
  std::abort();  // A complaint always throws.
}

void call_among(const char* function, std::optional<int> communicator, CallBody body) {
  if (!communicator) return body({function});
  static const auto call_among_ranks = load_call_among_ranks(function);
  call_among_ranks(function, *communicator, &body);
}

}  // namespace samesum::bindings
