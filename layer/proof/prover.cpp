#include "layer/proof/prover.hpp"

#include <algorithm>
#include <mutex>

#include "layer/proof/judge/judge.hpp"

namespace clvet::proof {
namespace {

constexpr size_t kRememberedVerdicts = 32;

/// All that a verdict depends on.
using LaunchKey = std::vector<uint64_t>;

// Only spares comparing whole keys, so it need not be a good hash.
uint64_t digest_of(const LaunchKey& key) {
  uint64_t digest = 0;
  for (const uint64_t word : key) digest = digest * 31 + word;
  return digest;
}

}  // namespace

struct Prover::Impl {
  struct RememberedVerdict {
    uint64_t digest = 0;
    LaunchKey key;
    std::shared_ptr<const Verdict> verdict;
  };

  Impl(std::shared_ptr<const ProgramInfo> info, const KernelInfo& kernel, Options options)
      : program(std::move(info)), plan(*program, kernel), judge(plan, options.find_exclusive) {}

  void make_key(const Inputs& inputs);

  std::shared_ptr<const ProgramInfo> program;
  Plan plan;
  std::mutex mutex;  // guards the rest
  Judge judge;
  LaunchKey key;
  std::vector<RememberedVerdict> recent;
  size_t oldest = 0;
};

void Prover::Impl::make_key(const Inputs& inputs) {
  const NDRange& range = inputs.range;
  key.assign({range.dimensions * 4U + range.local_given * 2U + range.uniform_groups, range.group_limit, range.offset[0],
              range.offset[1], range.offset[2], range.global[0], range.global[1], range.global[2], range.local[0],
              range.local[1], range.local[2]});
  for (const NodeId leaf : plan.argument_leaves) {
    const std::optional<Wide> value = inputs.value_of(plan.nodes[leaf]);
    key.push_back(static_cast<uint64_t>(value.value_or(0)));
    key.push_back(value.has_value());
  }
  for (size_t index = 0; index < inputs.arguments.size(); ++index) {
    const ParameterKind kind = plan.kernel.parameters[index].kind;
    if (kind != ParameterKind::pointer && kind != ParameterKind::image) continue;
    const Argument& argument = inputs.arguments[index];
    key.push_back(argument.size);
    key.push_back(argument.extent_known * 4U + argument.may_read * 2U + argument.may_write);
    if (kind == ParameterKind::image) {
      key.insert(key.end(), argument.image_extent.begin(), argument.image_extent.end());
    } else {
      key.insert(key.end(), {argument.before, argument.alignment, argument.misalignment});
    }
  }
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
  impl_->make_key(inputs);
  const uint64_t digest = digest_of(impl_->key);
  for (const Impl::RememberedVerdict& known : impl_->recent) {
    if (known.digest == digest && known.key == impl_->key) return known.verdict;
  }

  auto verdict = std::make_shared<const Verdict>(impl_->judge.judge(inputs));
  if (impl_->recent.size() < kRememberedVerdicts) impl_->recent.emplace_back();
  Impl::RememberedVerdict& slot = impl_->recent[impl_->oldest];
  impl_->oldest = (impl_->oldest + 1) % kRememberedVerdicts;
  slot.digest = digest;
  slot.key = impl_->key;
  slot.verdict = verdict;
  return verdict;
}

bool Prover::depends_on(uint32_t parameter) const {
  const Plan& plan = impl_->plan;
  return std::ranges::any_of(plan.argument_leaves, [&](NodeId leaf) { return plan.nodes[leaf].index == parameter; });
}

}  // namespace clvet::proof
