#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "miniapp/run/sensors.hpp"
#include "miniapp/run/statistics.hpp"
#include "support/harness.hpp"

namespace test {
namespace {

TEST(MedianInterval, MissesNoMoreOftenThanItsRisk) {
  Random random(1);
  std::cauchy_distribution<double> long_tails(1, 0.01);
  constexpr int runs = 20'000;
  int misses = 0;
  for (int run = 0; run < runs; ++run) {
    std::vector<double> ratios(20);
    for (double& ratio : ratios) ratio = long_tails(random);
    const Interval interval = median_interval(ratios, 0.05);
    misses += interval.low > 1 || interval.high < 1 ? 1 : 0;
  }
  // For 20 samples the 6th and 15th miss 4.14% of the time, and a narrower pair 11.5%.
  EXPECT_NEAR(misses / double{runs}, 0.0414, 0.005);
}

TEST(MedianInterval, ClaimsNothingFromTooFewSamples) {
  EXPECT_TRUE(std::isinf(median_interval({1, 2, 3, 4}, 0.05).high));
}

TEST(Sensors, ReadNvmlWhereThereIsOne) {
  const SensorReading reading = Sensors("0000:3B:00.0", "/nonexistent", FAKE_NVML).read();
  EXPECT_EQ(reading.clock_mhz, 1980);
  EXPECT_EQ(reading.power_watts, 699.5);
  EXPECT_EQ(reading.throttling, 4);
  EXPECT_TRUE(std::isnan(Sensors("0000:00:00.0", "/nonexistent", FAKE_NVML).read().clock_mhz));
  EXPECT_TRUE(
      std::isnan(Sensors("0000:3B:00.0", "/nonexistent", "libabsent.so").read().power_watts));
}

TEST(Sensors, ReadTheKernelsCounters) {
  const std::filesystem::path sysfs = testing::TempDir() + "sysfs" + std::to_string(getpid());
  const auto write = [&](const std::string& path, Index value) {
    std::filesystem::create_directories((sysfs / path).parent_path());
    std::ofstream(sysfs / path) << value << "\n";
  };
  const auto write_counters = [&](Index value) {
    write("class/powercap/intel-rapl:0/energy_uj", value);
    write("devices/system/cpu/cpu0/thermal_throttle/package_throttle_count", value);
  };
  for (Index cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu)
    write("devices/system/cpu/cpu" + std::to_string(cpu) + "/cpufreq/scaling_cur_freq", 3'200'000);
  write("bus/pci/devices/0000:c1:00.0/hwmon/hwmon3/power1_average", 500'000'000);
  write_counters(10);
  Sensors sensors("", sysfs);
  sensors.start();
  write_counters(13);
  const SensorReading reading = sensors.read();
  EXPECT_EQ(reading.clock_mhz, 3200);
  EXPECT_GT(reading.power_watts, 0);
  EXPECT_EQ(reading.throttling, 3);
  EXPECT_EQ(Sensors("0000:C1:00.0", sysfs, "libabsent.so").read().power_watts, 500);
  std::filesystem::remove_all(sysfs);
}

}  // namespace
}  // namespace test
