#pragma once

#include <memory>
#include <span>

#include "prover/prover.hpp"

namespace clvet {

/// Holds what the helper learnt about one kernel function, with its prover. All its kernel objects and threads share
/// it.
class KernelModel {
 public:
  KernelModel(std::shared_ptr<const ProgramInfo> whole, const KernelInfo& kernel, proof::Prover::Options options)
      : program(std::move(whole)), info(kernel), prover_(program, kernel, options) {}

  std::shared_ptr<const proof::Verdict> prove(const proof::NDRange& range,
                                              std::span<const proof::Argument> arguments) const;

  const std::shared_ptr<const ProgramInfo> program;
  const KernelInfo& info;

 private:
  mutable proof::Prover prover_;  // it remembers recent verdicts
};

}  // namespace clvet
