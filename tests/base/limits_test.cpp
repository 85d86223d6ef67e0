#include <atomic>
#include <cmath>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

#include "base/control_group.hpp"
#include "base/memory.hpp"
#include "base/number_range.hpp"
#include "base/parallel.hpp"
#include "support/paths.hpp"

namespace pinch {
namespace {

class ControlGroup : public testing::Test {
 protected:
  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root_ / path).parent_path());
    root_.write(path, text + '\n');
  }

  test::TempFolder root_;
};

TEST_F(ControlGroup, APathMayHoldColonsAndTheGroupMayBePartlyUsed) {
  const std::string group = "system.slice/kubepods-pod1.slice:cri-containerd:abc";
  put("proc/self/cgroup", "0::/" + group);
  put("sys/fs/cgroup/system.slice/memory.max", "max");
  put("sys/fs/cgroup/system.slice/cpu.max", "max 100000");
  EXPECT_EQ(control_group_free_bytes(root_.path()), std::nullopt);
  EXPECT_EQ(control_group_cores(root_.path()), std::nullopt);

  put("sys/fs/cgroup/" + group + "/memory.max", "1000");
  put("sys/fs/cgroup/" + group + "/memory.current", "700");
  put("sys/fs/cgroup/" + group + "/memory.stat", "anon 400\ninactive_file 200\nactive_file 100");
  put("sys/fs/cgroup/" + group + "/cpu.max", "250000 100000");
  EXPECT_EQ(control_group_free_bytes(root_.path()), 600);
  EXPECT_EQ(control_group_cores(root_.path()), 3);

  put("sys/fs/cgroup/system.slice/memory.max", "5000");
  put("sys/fs/cgroup/system.slice/memory.current", "4900");
  put("sys/fs/cgroup/system.slice/cpu.max", "10000 100000");
  EXPECT_EQ(control_group_free_bytes(root_.path()), 100);
  EXPECT_EQ(control_group_cores(root_.path()), 1);
}

TEST_F(ControlGroup, Version1MayMountTheContainersGroupAtTheRoot) {
  put("proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/a:b\n3:cpu,cpuacct:/docker/a:b\n0::/");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  EXPECT_EQ(control_group_free_bytes(root_.path()), std::nullopt);
  EXPECT_EQ(control_group_cores(root_.path()), std::nullopt);

  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "500");
  put("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(control_group_free_bytes(root_.path()), 550);
  EXPECT_EQ(control_group_cores(root_.path()), 2);
}

TEST(MemoryReserve, OnceSpentItLeavesNoRoomUntilItIsTakenAgain) {
  constexpr std::size_t kLimit = 1 << 30;
  const std::size_t room = working_bytes(kLimit);
  {
    const MemoryReserve reserve;
    EXPECT_EQ(working_bytes(kLimit), room);
    std::get_new_handler()();
    EXPECT_EQ(working_bytes(kLimit), 0);
    EXPECT_EQ(std::get_new_handler(), nullptr);
    release_free_memory();
    EXPECT_EQ(working_bytes(kLimit), room);
    std::get_new_handler()();
  }
  EXPECT_EQ(working_bytes(kLimit), room);
}

TEST(Parallel, ALoopIsFilledThoughAJobOfTheLoopAroundItThrows) {
  constexpr std::size_t kCount = 2000;
  std::atomic<int> unfilled = 0;
  const auto fill = [&](std::atomic<bool>& started) {
    std::atomic<std::size_t> filled = 0;
    parallel_for(kCount, 1, [&](std::size_t) {
      started = true;
      ++filled;
      std::this_thread::yield();
    });
    if (filled != kCount) ++unfilled;
  };
  const auto fail = [](const std::atomic<bool>& started) {
    for (int turn = 0; turn < 1000 && !started; ++turn) std::this_thread::yield();
    throw std::runtime_error("stopped");
  };
  with_threads(2, [&] {
    for (int round = 0; round < 20; ++round) {
      std::atomic<bool> started = false;
      EXPECT_THROW(
          parallel_for(2, 1, [&](std::size_t job) { job == 0 ? fill(started) : fail(started); }),
          std::runtime_error);
      started = false;
      EXPECT_THROW(side_by_side([&] { fail(started); }, [&] { fill(started); }),
                   std::runtime_error);
    }
  });
  EXPECT_EQ(unfilled, 0);
}

TEST(NumberRange, ReadsDecimalsWithinTheRange) {
  const NumberRange<std::int64_t> whole{1, 1e7};
  EXPECT_EQ(whole.read("010"), 10);
  EXPECT_EQ(whole.read("+1e+06"), 1'000'000);
  for (const char* text : {"", "0", "1e8", "2.5", "0x10", "3 ", "nan", "inf", "+-1"}) {
    EXPECT_EQ(whole.read(text), std::nullopt) << text;
  }
  EXPECT_EQ(NumberRange<std::int64_t>{}.read("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(NumberRange<std::int64_t>{}.read("9223372036854775808"), std::nullopt);
  EXPECT_EQ(NumberRange<double>{}.read("Inf"), std::nullopt);
  EXPECT_EQ((NumberRange<double>{0, HUGE_VAL}.read("Inf")), HUGE_VAL);
}

}  // namespace
}  // namespace pinch
