#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "miniapp/report/sections.hpp"
#include "miniapp/run/limits.hpp"
#include "miniapp/run/measure.hpp"
#include "miniapp/run/memory.hpp"
#include "miniapp/run/sensors.hpp"
#include "miniapp/run/statistics.hpp"
#include "support/harness.hpp"

namespace test {
namespace {

/// A folder that stands in for the kernel's files.
struct SystemFiles {
  std::filesystem::path root = testing::TempDir() + "system" + std::to_string(getpid());

  ~SystemFiles() { std::filesystem::remove_all(root); }

  void write(const std::string& path, const auto& value) const {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << value << "\n";
  }
};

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

TEST(Finding, NeedsAQuietControlOrAnEffectBeyondItsNoise) {
  const Interval quiet{1, 0.98, 1.03};
  const Interval noisy{1, 0.5, 3};
  const Interval biased{1.03, 1.02, 1.04};
  EXPECT_EQ(finding_of(quiet, quiet), "no measurable difference");
  EXPECT_EQ(finding_of(biased, quiet), "slower");
  EXPECT_EQ(finding_of({0.8, 0.7, 0.9}, quiet), "faster");
  EXPECT_EQ(finding_of({1, 0.035, 186}, quiet), "inconclusive");
  EXPECT_EQ(finding_of(quiet, noisy), "inconclusive");
  EXPECT_EQ(finding_of({0.8, 0.7, 0.9}, noisy), "inconclusive");
  EXPECT_EQ(finding_of(biased, biased), "inconclusive");
  EXPECT_EQ(finding_of({50, 40, 60}, noisy), "slower");
}

TEST(SlowRanks, AreNamedWithTheirNode) {
  EXPECT_EQ(slow_ranks({{"a", 1}}, "rate"), "");
  EXPECT_EQ(slow_ranks({{"a", 10}, {"a", 9}, {"b", 30}}, "rate"), "");
  EXPECT_EQ(slow_ranks({{"a", 10}, {"a", 11}, {"b", 5}, {"b", 7}}, "rate"),
            "Slow on b: rank 2 has 50%, rank 3 has 70% of the median rate.\n");
}

TEST(Sensors, ReadNvmlWhereThereIsOne) {
  const auto nvml =
      std::filesystem::canonical("/proc/self/exe").replace_filename("libfake_nvml.so");
  const SensorReading reading = Sensors("0000:3B:00.0", "/nonexistent", nvml.c_str()).read();
  EXPECT_EQ(reading.clock_mhz, 1980);
  EXPECT_EQ(reading.power_watts, 699.5);
  EXPECT_EQ(reading.throttling, 4);
  EXPECT_TRUE(std::isnan(Sensors("0000:00:00.0", "/nonexistent", nvml.c_str()).read().clock_mhz));
  EXPECT_TRUE(
      std::isnan(Sensors("0000:3B:00.0", "/nonexistent", "libabsent.so").read().power_watts));
}

TEST(Sensors, ReadTheKernelsCounters) {
  const SystemFiles sysfs;
  const auto write_counters = [&](Index value) {
    sysfs.write("class/powercap/intel-rapl:0/energy_uj", value);
    sysfs.write("devices/system/cpu/cpu0/thermal_throttle/package_throttle_count", value);
  };
  for (Index cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu)
    sysfs.write("devices/system/cpu/cpu" + std::to_string(cpu) + "/cpufreq/scaling_cur_freq",
                3'200'000);
  sysfs.write("bus/pci/devices/0000:c1:00.0/hwmon/hwmon3/power1_average", 500'000'000);
  write_counters(10);
  Sensors sensors("", sysfs.root);
  sensors.start();
  write_counters(13);
  const SensorReading reading = sensors.read();
  EXPECT_EQ(reading.clock_mhz, 3200);
  EXPECT_GT(reading.power_watts, 0);
  EXPECT_EQ(reading.throttling, 3);
  EXPECT_EQ(Sensors("0000:C1:00.0", sysfs.root, "libabsent.so").read().power_watts, 500);
  sysfs.write("bus/pci/devices/0000:c2:00.0/hwmon/hwmon4/power1_input", 250'000'000);
  EXPECT_EQ(Sensors("0000:C2:00.0", sysfs.root, "libabsent.so").read().power_watts, 250);
}

TEST(ControlGroup, HasItsLimitLessWhatCannotBeReclaimed) {
  const SystemFiles files;
  EXPECT_TRUE(std::isinf(control_group_room(files.root)));
  files.write("proc/self/cgroup", "0::/job/step");
  files.write("sys/fs/cgroup/job/step/memory.max", "max");
  files.write("sys/fs/cgroup/job/memory.max", 1000);
  files.write("sys/fs/cgroup/job/memory.current", 900);
  files.write("sys/fs/cgroup/job/memory.stat",
              "anon 300\nfile 600\nshmem 100\ninactive_file 350\nactive_file 150");
  EXPECT_EQ(control_group_room(files.root), 600);
  files.write("sys/fs/cgroup/job/step/memory.max", 200);
  files.write("sys/fs/cgroup/job/step/memory.current", 210);
  EXPECT_EQ(control_group_room(files.root), 0);
}

TEST(ControlGroup, OfVersionOneCountsTheCacheOfItsChildren) {
  const SystemFiles files;
  files.write("proc/self/cgroup", "5:cpuset:/other\n4:memory:/job");
  files.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", 1000);
  files.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", 900);
  files.write("sys/fs/cgroup/memory/job/memory.stat",
              "inactive_file 1\nactive_file 2\ntotal_inactive_file 300\ntotal_active_file 100");
  EXPECT_EQ(control_group_room(files.root), 500);
}

// A figure for every size would take minutes and gigabytes.
TEST(WeakScaling, DrawsOnlyTheShownFiguresOfADenseSweep) {
  std::vector<Record> records;
  for (const Index threads : {1, 2}) {
    for (Index size = 1; size <= 10'000; ++size) {
      const auto problem = std::make_shared<Problem>();
      problem->n = size * threads;
      Record& record = records.emplace_back(describe({problem}));
      record.set(of_case::problem_digest, std::to_string(records.size()));
      record.set(of_case::ranks, 1);
      record.set(of_case::threads, threads);
      record.series["seconds"] = {1};
    }
  }
  report::Cases cases;
  for (const Record& record : records) cases.push_back(&record);
  const report::Section section = report::scaling(cases);
  EXPECT_NE(section.html.markup.find("the first 24 of 10000."), std::string::npos);
  EXPECT_EQ(section.findings.size(), report::most_parts);
}

}  // namespace
}  // namespace test
