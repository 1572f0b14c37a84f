#include "prover/prover.hpp"

#include <algorithm>
#include <mutex>

#include "prover/judge/judge.hpp"
#include "prover/launch_key.hpp"

namespace clvet::proof {
namespace {

constexpr size_t kRememberedVerdicts = 32;
constexpr size_t kRememberedHardVerdicts = 256;  // enough for all the passes of a sorting network

}  // namespace

struct Prover::Impl {
  struct RememberedVerdict {
    LaunchKey literal;
    LaunchKey reduced;
    std::shared_ptr<const Verdict> verdict;
  };

  Impl(std::shared_ptr<const ProgramInfo> info, const KernelInfo& kernel, Options options)
      : program(std::move(info)), plan(*program, kernel), keys(plan), judge(plan, options.find_exclusive) {}

  std::shared_ptr<const Verdict> recall_or_judge(const Inputs& inputs);

  std::shared_ptr<const ProgramInfo> program;
  Plan plan;
  std::mutex mutex;  // guards the rest
  KeyMaker keys;
  Judge judge;
  RememberedVerdict current;  // kept for the room in its keys
  std::vector<RememberedVerdict> recent;
  size_t replaced = 0;
};

std::shared_ptr<const Verdict> Prover::Impl::recall_or_judge(const Inputs& inputs) {
  keys.make_literal(inputs, current.literal);
  auto known = std::ranges::find(recent, current.literal, &RememberedVerdict::literal);
  if (known != recent.end()) return known->verdict;

  keys.make_reduced(inputs, current.reduced);
  if (!current.reduced.words.empty()) known = std::ranges::find(recent, current.reduced, &RememberedVerdict::reduced);
  if (known != recent.end()) {
    std::swap(known->literal, current.literal);
    return known->verdict;
  }

  current.verdict = std::make_shared<const Verdict>(judge.judge(inputs));
  const bool has_room = recent.size() < (judge.was_hard() ? kRememberedHardVerdicts : kRememberedVerdicts);
  RememberedVerdict& slot = has_room ? recent.emplace_back() : recent[replaced++ % recent.size()];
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

  const std::lock_guard lock(impl_->mutex);
  return impl_->recall_or_judge(inputs);
}

}  // namespace clvet::proof
