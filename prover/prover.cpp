#include "prover/prover.hpp"

#include <algorithm>

#include "prover/judge/judge.hpp"
#include "prover/verdict_cache.hpp"

namespace clvet::proof {
namespace {

constexpr int64_t kCutAfterRunningShort = 4;
constexpr int64_t kGreatestCut = 64;

}  // namespace

struct Prover::Impl {
  Impl(std::shared_ptr<const ProgramInfo> info, const KernelInfo& kernel, Options options)
      : program(std::move(info)),
        plan(*program, kernel, options.steps),
        cache(plan),
        judge(plan, options),
        steps(options.steps),
        fewest_steps(options.steps / kGreatestCut) {}

  std::shared_ptr<const Verdict> cached_or_judged(Inputs inputs);

  std::shared_ptr<const ProgramInfo> program;
  Plan plan;
  VerdictCache cache;
  Judge judge;
  int64_t steps;  // The next launch gets this budget.
  int64_t fewest_steps;
  std::vector<ExtentUse> extent_uses;
};

std::shared_ptr<const Verdict> Prover::Impl::cached_or_judged(Inputs inputs) {
  if (auto known = cache.find(inputs)) return known;
  extent_uses.assign(inputs.arguments.size(), {});
  inputs.extent_uses = extent_uses;
  auto verdict = std::make_shared<const Verdict>(judge.judge(inputs, steps));
  // A kernel that is too hard once is likely to be so with other scalars too, and it needs its twin by now anyway.
  if (judge.ran_short()) steps = std::max(steps / kCutAfterRunningShort, fewest_steps);
  cache.add(inputs, verdict, judge.needed_case_split());
  return verdict;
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

uint64_t Prover::proofs_made() const { return impl_->judge.proofs_made(); }

}  // namespace clvet::proof
