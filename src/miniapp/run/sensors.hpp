#pragma once
// Clocks, power and throttling, where NVML or Linux offers them. Neither is required.

#include <filesystem>
#include <memory>
#include <string>

namespace miniapp {

/// What cannot be read is NaN.
struct SensorReading {
  double clock_mhz;
  double power_watts;
  /// NVML's bit mask of reasons, or on a CPU the thermal events since `start`.
  double throttling;
};

class Sensors {
 public:
  /// `bus_id` is a GPU's PCI address, or empty for the CPU.
  explicit Sensors(const std::string& bus_id, std::filesystem::path sysfs = "/sys",
                   const char* nvml_library = "libnvidia-ml.so.1");
  ~Sensors();
  Sensors(const Sensors&) = delete;
  Sensors& operator=(const Sensors&) = delete;

  /// Begins the span over which counters are differenced.
  void start();
  [[nodiscard]] SensorReading read() const;

 private:
  class Nvml;

  std::unique_ptr<Nvml> nvml_;  // null for the CPU
  std::filesystem::path sysfs_;
  std::filesystem::path gpu_monitor_;
  double start_seconds_ = 0;
  double start_energy_ = 0;
  double start_events_ = 0;
};

}  // namespace miniapp
