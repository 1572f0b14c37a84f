#pragma once

#include <memory>
#include <span>

#include <functional>
#include <vector>
#include "common/kernel/explanation.hpp"
#include "prover/prover.hpp"

namespace clvet {

/// Holds what the helper learnt about one kernel function, with its prover. All its kernel objects and threads share
/// it.
class KernelModel {
 public:
  KernelModel(std::shared_ptr<const ProgramInfo> whole, const KernelInfo& kernel, proof::Prover::Options options,
              std::function<Explanation()> explain = {})
      : program(std::move(whole)),
        info(kernel),
        proof_scalars(scalars_in(kernel)),
        prover_(program, kernel, options),
        explain_(std::move(explain)) {}

  std::shared_ptr<const proof::Verdict> prove(const proof::NDRange& range,
                                              std::span<const proof::Argument> arguments) const;

  /// The first call asks the helper, so no lock may be held. The summary in the result says if that failed.
  std::shared_ptr<const Explanation> explanation() const;

  const std::shared_ptr<const ProgramInfo> program;
  const KernelInfo& info;
  const std::vector<uint32_t> proof_scalars;  // the parameters whose values can bear on a verdict

 private:
  static std::vector<uint32_t> scalars_in(const KernelInfo& kernel);

  mutable proof::Prover prover_;  // it remembers recent verdicts
  std::function<Explanation()> explain_;
  mutable std::shared_ptr<const Explanation> explanation_;
};

}  // namespace clvet
