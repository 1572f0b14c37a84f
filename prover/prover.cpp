#include "prover/prover.hpp"

#include <algorithm>

#include "prover/judge/judge.hpp"
#include "prover/launch_key.hpp"

namespace clvet::proof {
namespace {

constexpr size_t kCachedVerdicts = 32;
constexpr size_t kCachedSplitVerdicts = 256;  // enough for all the passes of a sorting network
constexpr int64_t kCutAfterRunningShort = 4;
constexpr int64_t kGreatestCut = 64;

}  // namespace

struct Prover::Impl {
  struct CachedVerdict {
    LaunchKey literal;
    LaunchKey reduced;
    std::shared_ptr<const Verdict> verdict;
  };

  Impl(std::shared_ptr<const ProgramInfo> info, const KernelInfo& kernel, Options options)
      : program(std::move(info)),
        plan(*program, kernel, options.steps),
        keys(plan),
        judge(plan, options),
        steps(options.steps),
        fewest_steps(options.steps / kGreatestCut) {}

  std::shared_ptr<const Verdict> cached_or_judged(const Inputs& inputs);

  std::shared_ptr<const ProgramInfo> program;
  Plan plan;
  KeyMaker keys;
  Judge judge;
  int64_t steps;  // The next launch gets this budget.
  int64_t fewest_steps;
  CachedVerdict current;  // This is a member so that its keys keep their capacity.
  std::vector<CachedVerdict> recent;
  size_t replaced = 0;
};

std::shared_ptr<const Verdict> Prover::Impl::cached_or_judged(const Inputs& inputs) {
  keys.make_literal(inputs, current.literal);
  auto known = std::ranges::find(recent, current.literal, &CachedVerdict::literal);
  if (known != recent.end()) return known->verdict;

  keys.make_reduced(inputs, current.reduced);
  if (!current.reduced.words.empty()) known = std::ranges::find(recent, current.reduced, &CachedVerdict::reduced);
  if (known != recent.end()) {
    std::swap(known->literal, current.literal);
    return known->verdict;
  }

  current.verdict = std::make_shared<const Verdict>(judge.judge(inputs, steps));
  // A kernel that is too hard once is likely to be so with other scalars too, and it needs its twin by now anyway.
  if (judge.ran_short()) steps = std::max(steps / kCutAfterRunningShort, fewest_steps);
  const bool has_room = recent.size() < (judge.needed_case_split() ? kCachedSplitVerdicts : kCachedVerdicts);
  CachedVerdict& slot = has_room ? recent.emplace_back() : recent[replaced++ % recent.size()];
  std::swap(slot, current);
  return slot.verdict;
}

Prover::Prover(std::shared_ptr<const ProgramInfo> program, const KernelInfo& kernel)
    : Prover(std::move(program), kernel, {}) {}

Prover::Prover(std::shared_ptr<const ProgramInfo> program, const KernelInfo& kernel, Options options)
    : impl_(std::make_unique<Impl>(std::move(program), kernel, options)) {}

Prover::~Prover() = default;

std::shared_ptr<const Verdict> Prover::prove(const NDRange& range, std::span<const Argument> arguments) {
  const KernelInfo& kernel = impl_->plan.kernel;
  if (arguments.size() != kernel.parameters.size()) {
    return std::make_shared<Verdict>(
        Verdict{.unproven_sites = kernel.sites, .uses = std::vector<ArgumentUse>(kernel.parameters.size())});
  }
  Inputs inputs{range, arguments};
  if (!range.local_given && kernel.required_group_size[0] != 0) {
    inputs.range.local = kernel.required_group_size;
    inputs.range.local_given = true;
  }

  return impl_->cached_or_judged(inputs);
}

}  // namespace clvet::proof
