// Compares the prover on random kernels with an enumeration of every work-item. CLVET_TEST_KERNELS sets how many.
#include <gtest/gtest.h>

#include <map>
#include <regex>
#include <set>

#include "tests/unit/prover/random_kernel.hpp"
#include "tests/unit/prover/spirv_module.hpp"
#include "tests/unit/prover/test_launch.hpp"

namespace clvet::proof {
namespace {

struct Scenario {
  TestLaunch launch{{1}};
  std::array<uint64_t, 2> local{};  // that the driver uses
  std::array<int64_t, 2> elements{};
  Machine machine;
};

struct Trace {
  std::map<int, std::set<std::tuple<uint64_t, uint64_t, int, int64_t>>> bad;  // by line: work-item, buffer, element
  std::array<std::array<std::set<int64_t>, 2>, 2> touched;                    // by buffer, then reads and writes
  std::array<std::map<int64_t, std::set<std::array<uint64_t, 2>>>, 2> users;  // by buffer and element
  std::map<std::array<uint64_t, 2>, std::set<std::vector<int>>> barriers;     // by work-item
  bool diverges = false;
  bool overflows = false;
};

Scenario make_scenario(std::mt19937& random) {
  const auto pick = [&](uint64_t count) { return random() % count; };
  Scenario scenario;
  const bool flat = pick(2) == 0;
  const bool uniform = pick(5) != 0;
  scenario.local = {1 + pick(4), flat ? 1 : 1 + pick(2)};
  const TestLaunch::Sizes global{scenario.local[0] * (1 + pick(3)) + (uniform ? 0 : pick(3)),
                                 scenario.local[1] * (flat ? 1 : 1 + pick(2))};
  const TestLaunch::Sizes offset{pick(4) == 0 ? pick(5) : 0, 0};
  scenario.launch = TestLaunch(
      global, pick(4) == 0 ? TestLaunch::Sizes{} : TestLaunch::Sizes{scenario.local[0], scenario.local[1]}, offset);
  scenario.launch.range.uniform_groups = uniform;
  scenario.launch.range.group_limit = 8;
  scenario.elements = {static_cast<int64_t>(1 + pick(24)), static_cast<int64_t>(1 + pick(200))};
  const auto n = static_cast<int32_t>(pick(12) == 0 ? INT32_MAX - pick(3) : pick(14) - 2);
  const auto m = static_cast<uint32_t>(pick(12) == 0 ? UINT32_MAX - pick(3) : pick(12));
  scenario.launch.ints(scenario.elements[0]).ints(scenario.elements[1]).ints(8).value(n).value(m);
  scenario.machine.variables[0] = n;
  scenario.machine.variables[1] = m;
  for (int i = 0; i < 8; ++i) scenario.machine.data.push_back(static_cast<int32_t>(pick(30)) - 4);
  return scenario;
}

// Gives nothing when some work-item runs too long.
std::optional<Trace> enumerate(const RandomKernel& kernel, const Scenario& scenario) {
  const NDRange& range = scenario.launch.range;
  Trace trace;
  for (uint64_t item = 0; item < range.global[0] * range.global[1]; ++item) {
    Machine machine = scenario.machine;
    const std::array<uint64_t, 2> position{item % range.global[0], item / range.global[0]};
    for (int d = 0; d < 2; ++d) {
      machine.global_id[d] = position[d] + range.offset[d];
      machine.local_id[d] = position[d] % scenario.local[d];
      machine.group_id[d] = position[d] / scenario.local[d];
      machine.global_size[d] = range.global[d];
      machine.local_size[d] = std::min(scenario.local[d], range.global[d] - machine.group_id[d] * scenario.local[d]);
    }
    kernel.run(machine);
    if (machine.fuel < 0) return std::nullopt;
    trace.overflows |= machine.has_ever_overflowed;
    trace.barriers[machine.global_id] = machine.barriers;
    const std::array leader{machine.global_id[0] - machine.local_id[0], machine.global_id[1] - machine.local_id[1]};
    trace.diverges |= machine.barriers != trace.barriers.at(leader);
    for (const auto& [line, buffer, element, writes] : machine.accesses) {
      if (element < 0 || element >= scenario.elements[buffer]) {
        trace.bad[line].emplace(machine.global_id[0], machine.global_id[1], buffer, element);
        continue;
      }
      trace.touched[buffer][writes].insert(element);
      trace.users[buffer][element].insert(machine.global_id);
    }
  }
  return trace;
}

void expect_true_core(const Box& core, const std::set<int64_t>& touched) {
  for (uint64_t row = 0; row < core.extent[1] * core.extent[2]; ++row) {
    const uint64_t start = core.origin[0] + row % core.extent[1] * core.pitch[0] + row / core.extent[1] * core.pitch[1];
    for (uint64_t byte = start; byte < start + core.extent[0]; ++byte) EXPECT_TRUE(touched.contains(byte / 4)) << byte;
  }
}

void expect_true_footprint(const Footprint& footprint, const std::set<int64_t>& touched, bool any_bad) {
  for (const int64_t element : touched) EXPECT_TRUE(footprint.bytes.contains(element * 4)) << element;
  expect_true_core(footprint.core, touched);
  EXPECT_GE(footprint.at_most, touched.size() * 4);
  if (footprint.certainty >= Footprint::Certainty::some) {
    EXPECT_TRUE(any_bad || !touched.empty());
  }
  if (footprint.certainty >= Footprint::Certainty::ends) {
    EXPECT_TRUE(touched.contains(footprint.bytes.begin / 4) && touched.contains(footprint.bytes.end / 4 - 1));
  }
  if (footprint.certainty == Footprint::Certainty::all) {
    EXPECT_EQ(touched.size() * 4, footprint.bytes.size());
  }
}

struct Tally {
  int safe = 0, proven = 0, bad = 0, witnessed = 0;
  int divergent = 0, divergence_witnessed = 0;
};

void compare_barriers(const KernelInfo& kernel, const Verdict& verdict, const Trace& trace, Tally& tally) {
  if (trace.diverges) {
    EXPECT_EQ(verdict.unproven_sites, kernel.sites);
    ++tally.divergent;
  }
  if (!verdict.divergence) return;
  ++tally.divergence_witnessed;
  const auto& [call, arriving, absent, other_call] = *verdict.divergence;
  const auto line = static_cast<int>(kernel.group_calls[call].span.line - kernel.span.line);
  const auto is_missed = [&](const std::vector<int>& place) {
    return place[0] == line && !trace.barriers.at({absent[0], absent[1]}).contains(place);
  };
  EXPECT_TRUE(std::ranges::any_of(trace.barriers.at({arriving[0], arriving[1]}), is_missed)) << "line " << line;
}

/// Where overflow makes comparisons go the other way, a site that is proven must still be safe.
void expect_safe_under_poison(const ProgramInfo& program, const Verdict& verdict, const Trace& hostile) {
  const KernelInfo& kernel = program.kernels[0];
  for (const auto& [line, faults] : hostile.bad) {
    const auto is_on_line = [&](uint32_t site) { return program.sites[site].span.line == kernel.span.line + line; };
    EXPECT_TRUE(std::ranges::any_of(verdict.unproven_sites, is_on_line)) << "line " << line << " rests on a wrap";
  }
}

void compare(const ProgramInfo& program, const KernelInfo& kernel, const Verdict& verdict, Trace& trace, Tally& tally) {
  const auto line_of = [&](uint32_t site) {
    return static_cast<int>(program.sites[site].span.line - kernel.span.line);
  };
  std::set<int> unproven;
  std::set<int> witnessed;
  for (const uint32_t site : verdict.unproven_sites) unproven.insert(line_of(site));
  for (const auto& [line, faults] : trace.bad)
    EXPECT_TRUE(unproven.contains(line)) << "line " << line << " is not safe";
  tally.bad += trace.bad.size();
  compare_barriers(kernel, verdict, trace, tally);
  EXPECT_FALSE(trace.overflows && verdict.arithmetic_fits);
  if (!trace.diverges) tally.safe += kernel.sites.size() - trace.bad.size();
  tally.proven += kernel.sites.size() - verdict.unproven_sites.size();

  for (int buffer = 0; buffer < 2; ++buffer) {
    expect_true_footprint(verdict.uses[buffer].read, trace.touched[buffer][0], !trace.bad.empty());
    expect_true_footprint(verdict.uses[buffer].written, trace.touched[buffer][1], !trace.bad.empty());
    // Without barriers, an element that is written must have one user.
    const bool may_race = verdict.contested.contains({ObjectRef::Kind::parameter, static_cast<uint32_t>(buffer)});
    for (const int64_t element : trace.touched[buffer][1]) {
      EXPECT_TRUE(may_race || kernel.waits_for_group || trace.users[buffer][element].size() == 1);
    }
  }
  for (const Race& race : verdict.races) {
    EXPECT_NE(race.work_items[0], race.work_items[1]);
    EXPECT_TRUE(trace.touched[race.object.index][1].contains(race.offset / 4));
    for (const auto& item : race.work_items) {
      EXPECT_TRUE(trace.users[race.object.index][race.offset / 4].contains({item[0], item[1]}));
    }
  }
  for (const Fault& fault : verdict.faults) {
    const auto& faults = trace.bad[line_of(fault.site)];
    EXPECT_TRUE(faults.contains({fault.work_item[0], fault.work_item[1], fault.object.index, fault.offset / 4}))
        << "line " << line_of(fault.site) << ": false witness " << fault.work_item[0] << " at " << fault.offset;
    const auto in_object = [&](const auto& bad) { return std::get<2>(bad) == static_cast<int>(fault.object.index); };
    if (fault.count) {
      EXPECT_EQ(*fault.count, static_cast<uint64_t>(std::ranges::count_if(faults, in_object)));
    }
    witnessed.insert(line_of(fault.site));
  }
  tally.witnessed += witnessed.size();
}

std::string describe(uint32_t seed, const Scenario& scenario) {
  const NDRange& range = scenario.launch.range;
  return fmt::format("seed {}: global {}x{} + {}, local {}x{}{}, sizes {} {}, n {}, m {}\n", seed, range.global[0],
                     range.global[1], range.offset[0], scenario.local[0], scenario.local[1],
                     range.local_given ? "" : " by the driver", scenario.elements[0], scenario.elements[1],
                     scenario.machine.variables[0], scenario.machine.variables[1]);
}

TEST(BruteForce, NeitherSafeNorBadIsEverWrong) {
  const char* wanted = std::getenv("CLVET_TEST_KERNELS");
  const uint32_t count = wanted ? std::stoul(wanted) : 100;
  constexpr int kLaunchesPerKernel = 4;
  Tally tally;
  for (uint32_t seed = 0; seed < count && !HasFailure(); ++seed) {
    const RandomKernel kernel(seed, "k");
    const auto program = analyse(kernel.source());
    ASSERT_EQ(program->kernels[0].summary.failure, "") << kernel.source();
    std::mt19937 random(seed);
    for (int attempt = 0; attempt < kLaunchesPerKernel && !HasFailure(); ++attempt) {
      Scenario scenario = make_scenario(random);
      std::optional<Trace> trace = enumerate(kernel, scenario);
      if (!trace) continue;
      const Verdict verdict = scenario.launch.prove(program);
      // A budget that ends at an arbitrary point of the same proof must leave it true.
      scenario.launch.options.steps = 1 + random() % (verdict.steps + 1);
      Trace copy = *trace;
      Tally ignored;
      compare(*program, program->kernels[0], scenario.launch.prove(program), copy, ignored);
      compare(*program, program->kernels[0], verdict, *trace, tally);
      scenario.machine.is_hostile = true;
      if (const auto hostile = enumerate(kernel, scenario)) expect_safe_under_poison(*program, verdict, *hostile);
      EXPECT_FALSE(HasFailure()) << describe(seed, scenario) << kernel.source();
    }
  }
  std::cout << tally.proven << " of " << tally.safe << " safe sites proven; " << tally.witnessed << " of " << tally.bad
            << " bad sites have a witness, and " << tally.divergence_witnessed << " of " << tally.divergent
            << " divergent launches\n";
  EXPECT_GT(tally.divergence_witnessed, 0);
  EXPECT_GT(tally.proven, tally.safe * 7 / 10);
  EXPECT_GT(tally.witnessed, tally.bad / 3);
}

/// Takes the start of each allocation out of the footprints, so that they count from the pointer as a trace does.
Verdict from_pointers(Verdict verdict, std::span<const Argument> arguments) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const uint64_t before = arguments[index].before;
    for (Footprint* footprint : {&verdict.uses[index].read, &verdict.uses[index].written}) {
      if (!footprint->bytes.empty())
        footprint->bytes = {footprint->bytes.begin - before, footprint->bytes.end - before};
      footprint->core.origin[0] -= before;
    }
  }
  return verdict;
}

TEST(BruteForce, AVerdictThatIsUsedAgainForOtherExtentsIsStillTrue) {
  const char* wanted = std::getenv("CLVET_TEST_KERNELS");
  constexpr int kExtentsPerKernel = 8;
  Tally tally;
  int reused = 0;
  for (uint32_t seed = 0; seed < (wanted != nullptr ? std::stoul(wanted) : 60) && !HasFailure(); ++seed) {
    const RandomKernel kernel(seed, "k");
    const auto program = analyse(kernel.source());
    std::mt19937 random(seed);
    Scenario scenario = make_scenario(random);
    Prover prover(program, program->kernels[0], scenario.launch.options);
    std::set<std::shared_ptr<const Verdict>> verdicts;
    for (int attempt = 0; attempt < kExtentsPerKernel && !HasFailure(); ++attempt) {
      for (int buffer = 0; buffer < 2; ++buffer) {
        Argument& argument = scenario.launch.arguments[buffer];
        scenario.elements[buffer] = static_cast<int64_t>(1 + random() % (random() % 2 == 0 ? 24 : 2000));
        argument.size = scenario.elements[buffer] * 4;
        argument.before = argument.excluded = random() % 4 == 0 ? random() % 100 * 4 : 0;
      }
      std::optional<Trace> trace = enumerate(kernel, scenario);
      if (!trace) continue;
      const auto verdict = prover.prove(scenario.launch.range, scenario.launch.arguments);
      reused += verdicts.insert(verdict).second ? 0 : 1;
      compare(*program, program->kernels[0], from_pointers(*verdict, scenario.launch.arguments), *trace, tally);
      EXPECT_FALSE(HasFailure()) << describe(seed, scenario) << kernel.source();
    }
  }
  EXPECT_GT(reused, 10);
}

/// An optimiser merges the accesses of several lines, so a module's verdict is judged as a whole.
void compare_whole(const Verdict& verdict, const Trace& trace, Tally& tally) {
  std::set<std::tuple<uint64_t, uint64_t, int, int64_t>> bad;
  for (const auto& [line, faults] : trace.bad) bad.insert(faults.begin(), faults.end());
  EXPECT_TRUE(bad.empty() || !verdict.unproven_sites.empty());
  for (const Fault& fault : verdict.faults) {
    EXPECT_TRUE(bad.contains({fault.work_item[0], fault.work_item[1], fault.object.index, fault.offset / 4}))
        << "false witness " << fault.work_item[0] << " at " << fault.offset;
  }
  for (int buffer = 0; buffer < 2; ++buffer) {
    SCOPED_TRACE(fmt::format("buffer {}, read from byte {}", buffer, verdict.uses[buffer].read.bytes.begin));
    expect_true_footprint(verdict.uses[buffer].read, trace.touched[buffer][0], !bad.empty());
    expect_true_footprint(verdict.uses[buffer].written, trace.touched[buffer][1], !bad.empty());
  }
  ++(bad.empty() ? tally.safe : tally.bad);
  tally.proven += verdict.unproven_sites.empty() ? 1 : 0;
  tally.witnessed += verdict.faults.empty() ? 0 : 1;
}

class BruteForceOnSpirv : public testing::TestWithParam<const char*> {};

TEST_P(BruteForceOnSpirv, NeitherSafeNorBadIsEverWrong) {
  if (!has_spirv_tools()) GTEST_SKIP() << "Clang's command or llvm-spirv is not installed";
  const char* wanted = std::getenv("CLVET_TEST_KERNELS");
  constexpr int kLaunchesPerKernel = 8;
  Tally tally;
  for (uint32_t seed = 0; seed < (wanted != nullptr ? std::stoul(wanted) : 40) && !HasFailure(); ++seed) {
    const RandomKernel kernel(seed, "k");
    // Otherwise the optimiser would remove accesses that the enumeration counts.
    const std::string source = std::regex_replace(kernel.source(), std::regex("(__)?global "), "volatile __global ");
    const std::optional<std::string> module = compile_to_spirv(source, GetParam());
    if (!module) continue;
    const auto program = std::make_shared<const ProgramInfo>(read_module(*module).program);
    ASSERT_EQ(program->kernels.size(), 1U) << source;
    if (!program->kernels[0].summary.failure.empty()) continue;
    std::mt19937 random(seed);
    for (int attempt = 0; attempt < kLaunchesPerKernel && !HasFailure(); ++attempt) {
      Scenario scenario = make_scenario(random);
      const std::optional<Trace> trace = enumerate(kernel, scenario);
      if (trace && !trace->diverges) compare_whole(scenario.launch.prove(program), *trace, tally);
      EXPECT_FALSE(HasFailure()) << describe(seed, scenario) << source;
    }
  }
  std::cout << tally.proven << " of " << tally.safe << " safe launches proven; " << tally.witnessed << " of "
            << tally.bad << " bad launches have a witness\n";
  EXPECT_GT(tally.proven, tally.safe / 3);
  EXPECT_GT(tally.witnessed, tally.bad / 3);
}

INSTANTIATE_TEST_SUITE_P(Levels, BruteForceOnSpirv, testing::Values("-O0", "-O2"));

}  // namespace
}  // namespace clvet::proof
