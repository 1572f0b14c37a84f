// Compares the verdicts on shared memory with a run of every work-item. CLVET_TEST_KERNELS sets how many kernels.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <set>

#include "tests/unit/prover/random_sharing.hpp"
#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

struct Touch {
  int group;
  std::array<uint64_t, 2> global_id;
  SharingRun::Access access;
};

/// Holds what a launch really does to one object.
struct ObjectTruth {
  bool has_race = false;
  bool reads_unwritten = false;
  std::set<std::tuple<int, int, std::array<uint64_t, 2>, int, std::array<uint64_t, 2>>>
      errors;  // element, and each side's line and work-item
};

struct LaunchTruth {
  bool diverges = false;
  std::array<ObjectTruth, 2> objects;  // global, then local
};

/// The touches are those of one element, in each work-item's own order.
void judge_element(int element, const std::vector<Touch>& touches, ObjectTruth& truth) {
  for (const Touch& one : touches) {
    const SharingRun::Access& a = one.access;
    bool is_written = false;
    for (const Touch& other : touches) {
      const SharingRun::Access& b = other.access;
      const bool is_own = one.global_id == other.global_id;
      is_written |= b.writes && (is_own ? &other < &one : b.interval < a.interval);
      const bool is_ordered = is_own || (one.group == other.group && a.interval != b.interval);
      if (is_ordered || (!a.writes && !b.writes) || (a.is_atomic && b.is_atomic)) continue;
      truth.has_race = true;
      if (a.reads || b.reads || a.value != b.value)
        truth.errors.emplace(element, a.line, one.global_id, b.line, other.global_id);
    }
    truth.reads_unwritten |= a.is_local && a.reads && !is_written;
  }
}

LaunchTruth run_every_item(const RandomSharing& kernel, const SharingRun& common, int width, int groups) {
  LaunchTruth truth;
  std::map<std::array<int, 3>, std::vector<Touch>>
      touches;  // by whether it is local, the group that owns it, and element
  std::vector<std::vector<int>> leaders_barriers;
  for (int item = 0; item < groups * common.group_size; ++item) {
    SharingRun run = common;
    run.item = item;
    run.group = item / run.group_size;
    run.lane = item % run.group_size;
    run.local_id = {run.lane % width, run.lane / width};
    kernel.run(run);
    if (run.lane == 0) leaders_barriers = run.barriers;
    truth.diverges |= run.barriers != leaders_barriers;
    const std::array global_id{static_cast<uint64_t>(run.group * width + run.local_id[0]),
                               static_cast<uint64_t>(run.local_id[1])};
    for (const SharingRun::Access& access : run.accesses) {
      const int end = std::min(access.element + access.width, SharingRun::kElements);
      for (int element = std::max(access.element, 0); element < end; ++element) {
        touches[{access.is_local ? 1 : 0, access.is_local ? run.group : 0, element}].push_back(
            {run.group, global_id, access});
      }
    }
  }
  for (const auto& [place, list] : touches) judge_element(place[2], list, truth.objects[place[0]]);
  return truth;
}

struct SharingTally {
  int race_free = 0, proven_race_free = 0;
  int written = 0, proven_written = 0;
  int wrong = 0, witnessed = 0;
};

void compare_sharing(const ProgramInfo& program, const Verdict& verdict, const LaunchTruth& truth,
                     SharingTally& tally) {
  if (truth.diverges) {
    EXPECT_FALSE(verdict.converges);
    EXPECT_TRUE(verdict.races.empty());
    return;
  }
  const auto tile =
      static_cast<uint32_t>(std::ranges::find(program.variables, "tile", &Variable::name) - program.variables.begin());
  for (const ObjectRef object :
       {ObjectRef{ObjectRef::Kind::parameter, 0}, ObjectRef{ObjectRef::Kind::variable, tile}}) {
    const bool is_local = object.kind == ObjectRef::Kind::variable;
    const ObjectTruth& real = truth.objects[is_local ? 1 : 0];
    SCOPED_TRACE(is_local ? "tile" : "shared");
    const bool is_race_free = !verdict.contested.contains(object);
    const bool is_written = is_local && !verdict.read_before_written.contains(object);
    EXPECT_FALSE(is_race_free && real.has_race);
    EXPECT_FALSE(is_written && real.reads_unwritten);
    tally.race_free += real.has_race ? 0 : 1;
    tally.proven_race_free += is_race_free ? 1 : 0;
    tally.written += is_local && !real.has_race && !real.reads_unwritten ? 1 : 0;
    tally.proven_written += is_written ? 1 : 0;
    tally.wrong += real.errors.empty() ? 0 : 1;

    const auto race = std::ranges::find(verdict.races, object, &Race::object);
    if (race == verdict.races.end()) continue;
    ++tally.witnessed;
    const auto line = [&](size_t side) { return static_cast<int>(program.sites[race->sites[side]].span.line); };
    const auto item = [&](size_t side) { return std::array{race->work_items[side][0], race->work_items[side][1]}; };
    EXPECT_TRUE(real.errors.contains({race->offset / 4, line(0), item(0), line(1), item(1)}))
        << "false witness at lines " << line(0) << " and " << line(1);
  }
}

TEST(BruteForce, NeitherARaceNorItsAbsenceIsEverWrong) {
  const char* wanted = std::getenv("CLVET_TEST_KERNELS");
  constexpr int kLaunchesPerKernel = 3;
  SharingTally tally;
  for (uint32_t seed = 0; seed < (wanted != nullptr ? std::stoul(wanted) : 150) && !HasFailure(); ++seed) {
    const RandomSharing kernel(seed);
    const auto program = analyse(kernel.source());
    ASSERT_EQ(program->kernels[0].summary.failure, "") << kernel.source();
    std::mt19937 random(seed);
    const auto pick = [&](int count) { return static_cast<int>(random() % count); };
    for (int attempt = 0; attempt < kLaunchesPerKernel && !HasFailure(); ++attempt) {
      const uint64_t width = 2 + pick(3);
      const uint64_t height = 1 + pick(2);
      const uint64_t groups = 1 + pick(3);
      SharingRun common{.group_size = static_cast<int>(width * height), .n = pick(5)};
      for (int& datum : common.data) datum = pick(8);
      const LaunchTruth truth = run_every_item(kernel, common, static_cast<int>(width), static_cast<int>(groups));
      TestLaunch launch({width * groups, height}, {width, height});
      launch.ints(SharingRun::kElements).ints(common.data.size()).value(common.n);
      const Verdict verdict = launch.prove(program);
      compare_sharing(*program, verdict, truth, tally);

      // A budget that ends at an arbitrary point of the same proof must leave it true.
      launch.options.steps = 1 + random() % (2 * verdict.steps + 1);
      SharingTally ignored;
      compare_sharing(*program, launch.prove(program), truth, ignored);
      EXPECT_FALSE(HasFailure()) << fmt::format("seed {}: {} groups of {}x{}, n {}\n", seed, groups, width, height,
                                                common.n)
                                 << kernel.source();
    }
  }
  std::cout << tally.proven_race_free << " of " << tally.race_free << " objects without a race are proven so, and "
            << tally.proven_written << " of " << tally.written << " to be written first; " << tally.witnessed << " of "
            << tally.wrong << " with a race have a witness\n";
  EXPECT_GT(tally.proven_race_free, tally.race_free * 7 / 10);
  EXPECT_GT(tally.proven_written, tally.written * 6 / 10);
  EXPECT_GT(tally.witnessed, tally.wrong / 2);
}

}  // namespace
}  // namespace clvet::proof
