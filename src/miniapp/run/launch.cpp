#include "miniapp/run/launch.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

#include <dlfcn.h>
#include <fmt/format.h>
#include <hdf5.h>
#include <sched.h>

#include "miniapp/kernels/runtime.hpp"
#include "samesum/cpu.hpp"

namespace miniapp {
namespace {

MPI_Comm split_by_node(const Group& world) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(world.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  return node;
}

/// Linux refuses a mask that is narrower than its own, which may be for 8192 CPUs.
struct CpuMask {
  static constexpr std::size_t cpus = 8192;
  static constexpr std::size_t bytes = cpus / 8;
  cpu_set_t sets[cpus / CPU_SETSIZE] = {};

  static CpuMask of_this_thread() {
    CpuMask mask;
    sched_getaffinity(0, bytes, mask.sets);
    return mask;
  }
  void apply() const { sched_setaffinity(0, bytes, sets); }
};

/// 1 for each CPU that this rank may run on.
std::vector<double> allowed_cpus() {
  const CpuMask mine = CpuMask::of_this_thread();
  std::vector<double> allowed(CpuMask::cpus);
  for (std::size_t cpu = 0; cpu < allowed.size(); ++cpu)
    allowed[cpu] = CPU_ISSET_S(cpu, CpuMask::bytes, mine.sets) ? 1 : 0;
  // With OMP_PROC_BIND, OpenMP has already confined this thread to the first of its places.
  for (const int cpu : openmp_cpus()) allowed.at(static_cast<std::size_t>(cpu)) = 1;
  return allowed;
}

/// Asking for every CPU yields those that the job's control group has.
int cpus_of_job() {
  const CpuMask before = CpuMask::of_this_thread();
  CpuMask all;
  for (std::size_t cpu = 0; cpu < CpuMask::cpus; ++cpu) CPU_SET_S(cpu, CpuMask::bytes, all.sets);
  all.apply();
  all = CpuMask::of_this_thread();
  before.apply();
  return CPU_COUNT_S(CpuMask::bytes, all.sets);
}

bool threads_are_chosen() {
  const char* const chosen = std::getenv("OMP_NUM_THREADS");
  return chosen != nullptr && *chosen != '\0';
}

std::string range_of(const Group& world, int value, std::string_view noun) {
  const auto least = static_cast<int>(world.min(value));
  const auto most = static_cast<int>(world.max(value));
  return (least == most ? "" : std::to_string(least) + " to ") + counted(most, noun);
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name") || line.starts_with("CPU part"))
      return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return "unknown";
}

/// The library that the loader chose, which may not be the one that the build found.
std::string blas_name() {
  const Backend backend = built_backends().back();
  const char* const gemm = backend == Backend::cuda  ? "cublasDgemm_v2"
                           : backend == Backend::hip ? "rocblas_dgemm"
                                                     : "dgemm_";
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, gemm), &library) == 0)
    return "Kokkos Kernels' own code, or a static library";
  std::error_code ignored;
  std::string name = std::filesystem::weakly_canonical(library.dli_fname, ignored);
  // OpenBLAS picks its kernels as it starts, and is slow on a CPU that it does not know.
  void* const describe = dlsym(RTLD_DEFAULT, "openblas_get_config");
  if (describe != nullptr && !is_device(backend))
    name += fmt::format(" ({})", reinterpret_cast<const char* (*)()>(describe)());
  return name;
}

/// Names only the first few, so that the cost does not grow with the job.
std::string host_names(const Group& world, const Group& node) {
  constexpr int most_named = 16;
  char name[MPI_MAX_PROCESSOR_NAME] = {};
  int length = 0;
  MPI_Get_processor_name(name, &length);
  const Index nodes = world.sum(Index{node.is_root() ? 1 : 0});
  std::string names;
  for (int named = 0, next = -1; named < std::min<Index>(nodes, most_named); ++named) {
    next = static_cast<int>(
        world.min(node.is_root() && world.rank() > next ? world.rank() : world.size()));
    names += (named > 0 ? ", " : "") + world.broadcast(name, next);
  }
  return nodes > most_named ? fmt::format("{} and {} more", names, nodes - most_named) : names;
}

}  // namespace

Launch::Launch(const Group& world)
    : world_(world), node_(split_by_node(world)), node_cores_(cpus_of_job()) {
  const std::vector<double> mine = allowed_cpus();
  const std::vector<double> users = node_.each(mine, MPI_SUM);
  for (std::size_t cpu = 0; cpu < mine.size(); ++cpu) {
    if (mine[cpu] == 0) continue;
    ++my_cores_;
    fair_cores_ += 1 / users[cpu];
  }
  fair_cores_ += 1e-9;  // Thirds must add up to one.
}

Launch::~Launch() {
  MPI_Comm comm = node_.comm();
  // During a failure on one rank, the others will not join a collective call.
  if (std::uncaught_exceptions() == 0) MPI_Comm_free(&comm);
}

int Launch::default_threads() const {
  return threads_are_chosen() ? 0 : std::max(static_cast<int>(fair_cores_), 1);
}

std::string Launch::summary() const {
  int threads = 1;
  for (const Backend backend : built_backends()) threads = std::max(threads, threads_of(backend));
  const DeviceFacts device = device_facts();
  const Index nodes = world_.sum(Index{node_.is_root() ? 1 : 0});
  std::string text = counted(world_.size(), "rank") + " on " + counted(nodes, "node") + ", " +
                     range_of(world_, threads, "thread") + " each, ";
  const std::string cores = range_of(world_, my_cores_, "core");
  text +=
      world_.any(my_cores_ < node_cores_) ? "bound to " + cores + " each" : "unbound on " + cores;
  text +=
      device.count > 0 ? fmt::format("; {}, {} seen by rank 0\n", device.name, device.count) : "\n";

  const Index node_threads = node_.sum(Index{threads});
  const auto each = std::max(node_cores_ / node_.size(), 1);
  const std::string mend =
      fmt::format("`mpirun --map-by slot:PE={0}` or `srun --cpus-per-task={0}`", each);
  if (world_.any(node_.size() > node_cores_)) {
    text += fmt::format("Cores are shared, so times will be poor: start at most {} on a node.\n",
                        counted(node_cores_, "rank"));
  } else if (world_.any(threads > fair_cores_)) {
    text += fmt::format(
        "Cores are shared, so times will be poor: use OMP_NUM_THREADS={} with {}.\n", each, mend);
  } else if (world_.any(device.count == 0 && !threads_are_chosen() && node_threads < node_cores_)) {
    text += fmt::format(
        "Cores are idle ({} of {} in use): start more ranks, or give each more cores with {}.\n",
        node_threads, node_cores_, mend);
  }
  // Slurm may show each rank only its own GPU, so it is the devices' identities that tell.
  if (device.count > 0 && world_.any(ranks_on_my_device(node_) > 1))
    text += "Ranks share a GPU: start one rank for each GPU of a node.\n";
  return text;
}

int ranks_on_my_device(const Group& node) {
  const Digest mine = digest_of(device_facts().bus_id);
  std::vector<Digest> all(static_cast<std::size_t>(node.size()));
  MPI_Allgather(&mine, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, node.comm());
  return static_cast<int>(std::count(all.begin(), all.end(), mine));
}

Attributes Launch::provenance() const {
  Attributes facts = build_facts();
  facts.set(of_run::simd_bytes, Index{samesum::simd_bytes()});
  char text[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(text, &length);
  const std::string version = text;
  facts.set(of_run::mpi_version, version.substr(0, version.find_first_of(",\n")));
  facts.set(of_run::hdf5_version,
            fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE));
  if (has_blas()) facts.set(of_run::blas, blas_name());
  facts.set(of_run::hosts, host_names(world_, node_));
  facts.set(of_run::ranks, Index{world_.size()});
  facts.set(of_run::cpu, cpu_name());
  if (const DeviceFacts device = device_facts(); device.count > 0)
    facts.set(of_run::gpu, device.name);
  const std::time_t now = std::time(nullptr);
  std::strftime(text, sizeof(text), "%FT%TZ", std::gmtime(&now));
  facts.set(of_run::time, text);
  return facts;
}

}  // namespace miniapp
