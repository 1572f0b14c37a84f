#include "layer/model/kernel_model.hpp"

#include <array>
#include <set>

#include "common/base/forever.hpp"
#include "common/base/hash.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"

namespace clvet {
namespace {

/// A mutex that is held across fork can never be destroyed, so the models share a fixed number of them.
ForkSafeMutex& mutex_of(const KernelModel& model) {
  struct Stripe {
    ForkSafeMutex mutex{LockRank::prover};
  };
  constexpr unsigned kStripeBits = 5;
  static Forever<std::array<Stripe, 1U << kStripeBits>> stripes;
  return (*stripes)[hash_word(reinterpret_cast<uintptr_t>(&model), kStripeBits)].mutex;
}

}  // namespace

std::vector<uint32_t> KernelModel::scalars_in(const KernelInfo& kernel) {
  std::set<uint32_t> parameters;
  for (const Node& node : kernel.summary.nodes) {
    if (node.op == Op::argument && node.index < kernel.parameters.size()) parameters.insert(node.index);
  }
  return {parameters.begin(), parameters.end()};
}

std::shared_ptr<const proof::Verdict> KernelModel::prove(const proof::NDRange& range,
                                                         std::span<const proof::Argument> arguments) const {
  const std::lock_guard lock(mutex_of(*this));
  return prover_.prove(range, arguments);
}

std::shared_ptr<const Explanation> KernelModel::explanation() const {
  std::unique_lock lock(mutex_of(*this));
  if (explanation_) return explanation_;
  lock.unlock();
  auto fresh = std::make_shared<const Explanation>(explain_ ? explain_() : Explanation());
  lock.lock();
  return explanation_ = std::move(fresh);
}

}  // namespace clvet
