// Evaluates a kernel's access summary for one launch.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "common/kernel/kernel_info.hpp"
#include "prover/inputs.hpp"
#include "prover/verdict.hpp"

namespace clvet::proof {

/// Proves launches of one kernel, remembering recent verdicts. One thread at a time may use it.
class Prover {
 public:
  struct Options {
    bool find_exclusive = false;      // also work out which memory each work-item has to itself
    bool proves_deep_checks = false;  // with that, also rule out what deep mode would check on the device
    bool finds_races = false;         // also look for two work-items that race, on a small budget of its own
    int64_t steps = 4'000'000;        // One launch may spend this many, which take about 20 ms.
  };

  /// `kernel` is one of the program's.
  Prover(std::shared_ptr<const ProgramInfo> program, const KernelInfo& kernel);
  Prover(std::shared_ptr<const ProgramInfo> program, const KernelInfo& kernel, Options options);
  ~Prover();

  /// A launch that repeats a recent one, in all that matters, needs no new proof.
  std::shared_ptr<const Verdict> prove(const NDRange& range, std::span<const Argument> arguments);
  uint64_t proofs_made() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace clvet::proof
