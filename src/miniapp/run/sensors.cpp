#include "miniapp/run/sensors.hpp"

#include <chrono>
#include <limits>

#include <dlfcn.h>
#include <sched.h>

#include "miniapp/model/names.hpp"
#include "miniapp/run/system_file.hpp"

namespace miniapp {
namespace {

namespace fs = std::filesystem;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr const char* energy_counter = "class/powercap/intel-rapl:0/energy_uj";
constexpr const char* throttle_counter =
    "devices/system/cpu/cpu0/thermal_throttle/package_throttle_count";

double number_in(const fs::path& path) { return read_system_number(path).value_or(missing); }

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

/// Loaded at run time, so that the program starts without NVIDIA's driver. Its calls return 0 on
/// success.
class Sensors::Nvml {
 public:
  Nvml(const char* name, const std::string& bus_id) : library_(dlopen(name, RTLD_NOW)) {
    is_started_ = call("nvmlInit_v2");
    if (!is_started_ || !call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &device_))
      device_ = nullptr;
  }
  ~Nvml() {
    if (is_started_) static_cast<void>(call("nvmlShutdown"));
    if (library_ != nullptr) dlclose(library_);
  }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  [[nodiscard]] bool has_device() const { return device_ != nullptr; }

  [[nodiscard]] SensorReading read() const {
    constexpr int sm_clock = 1;
    unsigned megahertz = 0;
    unsigned milliwatts = 0;
    unsigned long long reasons = 0;
    return {call("nvmlDeviceGetClockInfo", device_, sm_clock, &megahertz) ? megahertz : missing,
            call("nvmlDeviceGetPowerUsage", device_, &milliwatts) ? milliwatts * 1e-3 : missing,
            call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons)
                ? static_cast<double>(reasons)
                : missing};
  }

 private:
  template <class... Arguments>
  [[nodiscard]] bool call(const char* name, Arguments... arguments) const {
    void* const function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  }

  void* library_;
  void* device_ = nullptr;
  bool is_started_;
};

Sensors::Sensors(const std::string& bus_id, fs::path sysfs, const char* nvml_library)
    : sysfs_(std::move(sysfs)) {
  if (bus_id.empty()) return;
  nvml_ = std::make_unique<Nvml>(nvml_library, bus_id);
  std::error_code ignored;
  for (const auto& monitor :
       fs::directory_iterator(sysfs_ / "bus/pci/devices" / lower_case(bus_id) / "hwmon", ignored))
    gpu_monitor_ = monitor;
}

Sensors::~Sensors() = default;

void Sensors::start() {
  start_seconds_ = now();
  start_energy_ = number_in(sysfs_ / energy_counter);
  start_events_ = number_in(sysfs_ / throttle_counter);
}

SensorReading Sensors::read() const {
  if (nvml_) {
    if (nvml_->has_device()) return nvml_->read();
    if (gpu_monitor_.empty()) return {missing, missing, missing};
    // Some AMD GPUs report only the power of the moment.
    const double microwatts = read_system_number(gpu_monitor_ / "power1_average")
                                  .value_or(number_in(gpu_monitor_ / "power1_input"));
    return {number_in(gpu_monitor_ / "freq1_input") * 1e-6, microwatts * 1e-6, missing};
  }
  const std::string cpu = "devices/system/cpu/cpu" + std::to_string(sched_getcpu());
  const double microjoules =
      number_in(sysfs_ / energy_counter) - start_energy_;  // Negative if it wrapped.
  return {number_in(sysfs_ / cpu / "cpufreq/scaling_cur_freq") * 1e-3,
          microjoules >= 0 ? microjoules * 1e-6 / (now() - start_seconds_) : missing,
          number_in(sysfs_ / throttle_counter) - start_events_};
}

}  // namespace miniapp
