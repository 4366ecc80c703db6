#include "miniapp/kernels/runtime.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <new>

#include <sys/mman.h>
#include <unistd.h>

#include "miniapp/kernels/build_facts.hpp"
#include "miniapp/kernels/spaces.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/model/fields.hpp"
#include "samesum/cpu.hpp"
#include "samesum/range.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

// The questions that only the GPU's own runtime can answer differ between the two in a prefix.
#if defined(KOKKOS_ENABLE_CUDA)
#define MINIAPP_GPU(name) cuda##name
using GpuProperties = cudaDeviceProp;
#elif defined(KOKKOS_ENABLE_HIP)
#define MINIAPP_GPU(name) hip##name
using GpuProperties = hipDeviceProp_t;
#endif

namespace miniapp {
namespace {

template <class Memory>
using Bytes = Kokkos::View<char*, Memory>;

std::size_t bytes_in(const Tensor& tensor) {
  return static_cast<std::size_t>(tensor.block.size() * bytes_of(tensor.precision));
}

/// Filling a large array otherwise spends most of its time on page faults.
void ask_for_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr)
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

template <class Memory>
std::shared_ptr<void> storage_in(const std::string& label, std::size_t bytes) {
  try {
    const auto view = std::make_shared<Bytes<Memory>>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "miniapp::" + label), bytes);
    if (std::is_same_v<Memory, Kokkos::HostSpace>) ask_for_huge_pages(view->data(), bytes);
    return {view, view->data()};
  } catch (const std::exception&) {
    throw std::runtime_error("cannot allocate " + std::to_string(bytes) + " bytes of " +
                             Memory::name() + " memory for " + label);
  }
}

template <class To, class From>
void copy_between(const Tensor& from, const Tensor& to) {
  Kokkos::deep_copy(Bytes<To>(to.data<char>(), bytes_in(to)),
                    Bytes<From>(from.data<char>(), bytes_in(from)));
}

#ifdef MINIAPP_GPU
/// A device id from the program would override these, or be out of their range.
bool user_chooses_device(const std::vector<std::string>& options) {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  const auto is_about_devices = [](const std::string& option) {
    return option.find("device") != std::string::npos;
  };
  return std::any_of(options.begin(), options.end(), is_about_devices) ||
         is_set("KOKKOS_DEVICE_ID") ||
         (KOKKOS_VERSION >= 30700 &&
          (is_set("KOKKOS_VISIBLE_DEVICES") || is_set("KOKKOS_MAP_DEVICE_ID_BY")));
}
#endif

/// Given a bad option or variable, Kokkos 3 throws, and later versions print why and abort. While
/// this lives, an abort is therefore bad input, and no crash.
class AbortIsBadInput {
 public:
  AbortIsBadInput() {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) {
      constexpr std::string_view message = "miniapp: Kokkos cannot start, for the reason above\n";
      [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
      _exit(status::bad_input);
    };
    sigaction(SIGABRT, &action, &before_);
  }
  ~AbortIsBadInput() { sigaction(SIGABRT, &before_, nullptr); }
  AbortIsBadInput(const AbortIsBadInput&) = delete;
  AbortIsBadInput& operator=(const AbortIsBadInput&) = delete;

 private:
  struct sigaction before_ {};
};

}  // namespace

Runtime::Runtime(std::vector<std::string> options, [[maybe_unused]] int threads,
                 [[maybe_unused]] int node_rank) {
  try {
    samesum::cpu_target();
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
#ifdef KOKKOS_ENABLE_OPENMP
  if (threads > 0) omp_set_num_threads(threads);
#endif
  // Each rank would warn about binding. The program says it once, and says how to mend it.
  options.insert(options.begin(), {"miniapp", "--kokkos-disable-warnings"});
#ifdef MINIAPP_GPU
  int devices = 0;
  if (const auto error = MINIAPP_GPU(GetDeviceCount)(&devices); error != 0 || devices == 0) {
    throw InputError(
        "this build is for " + name_of(built_backends().back()) + ", and finds no device (" +
        MINIAPP_GPU(GetErrorString)(error) +
        "). Kokkos cannot start without one: run on a GPU node, or use a build for CPUs");
  }
  if (!user_chooses_device(options))
    options.push_back("--kokkos-device-id=" + std::to_string(node_rank % devices));
#endif
  std::vector<char*> arguments;
  arguments.reserve(options.size() + 1);
  for (std::string& option : options) arguments.push_back(option.data());
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  try {
    const AbortIsBadInput while_starting;
    Kokkos::initialize(count, arguments.data());
  } catch (const std::invalid_argument&) {  // From std::stoi, which says only its own name.
    throw InputError("Kokkos cannot start: a --kokkos- option or KOKKOS_ variable needs a number");
  } catch (const std::exception& error) {
    const std::string message = error.what();
    throw InputError("Kokkos cannot start: " + message.substr(0, message.find('\n')));
  }
  // Kokkos removes the options that it knows.
  if (count > 1) {
    Kokkos::finalize();
    throw InputError("Kokkos does not know the option " + in_quotes(arguments[1]) +
                     "; --kokkos-help lists them");
  }
}

Runtime::~Runtime() { Kokkos::finalize(); }

std::vector<Backend> built_backends() {
  return {
#ifdef KOKKOS_ENABLE_SERIAL
      Backend::serial,
#endif
#ifdef KOKKOS_ENABLE_OPENMP
      Backend::openmp,
#endif
#ifdef KOKKOS_ENABLE_CUDA
      Backend::cuda,
#endif
#ifdef KOKKOS_ENABLE_HIP
      Backend::hip,
#endif
  };
}

bool has_blas() {
#ifdef MINIAPP_WITH_BLAS
  return true;
#else
  return false;
#endif
}

DeviceFacts device_facts() {
  DeviceFacts facts;
#ifdef MINIAPP_GPU
  int device = 0;
  GpuProperties properties{};
  std::size_t free = 0;
  std::size_t total = 0;
  char bus_id[32] = {};
  if (MINIAPP_GPU(GetDeviceCount)(&facts.count) != 0 || MINIAPP_GPU(GetDevice)(&device) != 0 ||
      MINIAPP_GPU(GetDeviceProperties)(&properties, device) != 0 ||
      MINIAPP_GPU(MemGetInfo)(&free, &total) != 0 ||
      MINIAPP_GPU(DeviceGetPCIBusId)(bus_id, sizeof(bus_id), device) != 0) {
    throw std::runtime_error(std::string("cannot query the GPU: ") +
                             MINIAPP_GPU(GetErrorString)(MINIAPP_GPU(GetLastError)()));
  }
  facts.name = properties.name;
  facts.bus_id = bus_id;
  facts.free_bytes = static_cast<double>(free);
#endif
  return facts;
}

int threads_of(Backend backend) {
  return is_device(backend) ? 1 : with_space(backend, [](const auto& space) {
    return static_cast<int>(space.concurrency());
  });
}

void on_host_threads(Index count, Index piece, const PieceOfWork& work) {
  using Space = Kokkos::DefaultHostExecutionSpace;
  const Index threads = std::min<Index>(count / piece, Space().concurrency());
  if (threads <= 1) return on_this_thread(count, piece, work);
  // An exception must not leave a parallel region.
  std::vector<std::exception_ptr> failures(static_cast<std::size_t>(threads));
  const auto take_share = [&](int thread) {
    const samesum::Range mine = samesum::Range{0, count}.share(thread, threads, piece);
    try {
      on_this_thread(mine.count, piece,
                     [&](Index first, Index size) { work(mine.first + first, size); });
    } catch (...) {
      failures[static_cast<std::size_t>(thread)] = std::current_exception();
    }
  };
  Kokkos::parallel_for("miniapp::host_pass", Kokkos::RangePolicy<Space>(0, threads), take_share);
  Space().fence();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

std::vector<int> openmp_cpus() {
  std::vector<int> cpus;
#ifdef KOKKOS_ENABLE_OPENMP
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t before = cpus.size();
    cpus.resize(before + static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, cpus.data() + before);
  }
#endif
  return cpus;
}

Attributes build_facts() {
  Attributes facts;
  facts.set(of_run::version, build::version);
  facts.set(of_run::commit, build::commit);
  facts.set(of_run::compiler, build::compiler);
  facts.set(of_run::flags, build::flags);
  facts.set(of_run::kokkos_version, std::to_string(KOKKOS_VERSION / 10000) + "." +
                                        std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                                        std::to_string(KOKKOS_VERSION % 100));
  return facts;
}

Region::Region(const std::string& name) { Kokkos::Profiling::pushRegion("miniapp::" + name); }
Region::~Region() { Kokkos::Profiling::popRegion(); }

Tensor allocate(const std::string& label, const Block& block, Precision precision, Layout layout,
                bool on_device) {
  Tensor tensor{block, dense_strides(block.count, layout), precision, on_device, nullptr};
  tensor.storage = on_device ? storage_in<DeviceMemory>(label, bytes_in(tensor))
                             : storage_in<Kokkos::HostSpace>(label, bytes_in(tensor));
  return tensor;
}

Tensor host_twin(const Tensor& tensor) {
  if (!tensor.on_device) return tensor;
  return {tensor.block, tensor.strides, tensor.precision, false,
          storage_in<Kokkos::HostSpace>("host copy", bytes_in(tensor))};
}

std::shared_ptr<void> copy_to_device(std::span<const std::byte> bytes) {
  std::shared_ptr<void> storage = storage_in<DeviceMemory>("copy", bytes.size());
  Kokkos::deep_copy(Bytes<DeviceMemory>(static_cast<char*>(storage.get()), bytes.size()),
                    Kokkos::View<const char*, Kokkos::HostSpace>(
                        reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  return storage;
}

void copy(const Tensor& from, const Tensor& to) {
  if (from.storage == to.storage || bytes_in(from) == 0) return;
  if (from.on_device) return copy_between<Kokkos::HostSpace, DeviceMemory>(from, to);
  copy_between<DeviceMemory, Kokkos::HostSpace>(from, to);
}

}  // namespace miniapp
