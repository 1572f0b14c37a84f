// Turns stacks into functions, files and lines, by way of the clvet-symbolize program.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "common/formats/record.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"

namespace clvet {

/// Locks the cache of symbols, so that many threads with one mistake start one symbolizer. Make it with no lock held.
class Symbolizer {
 public:
  Symbolizer();

  /// Returns the application's frames of each stack, innermost first, without those of clvet, the loader and libc's
  /// start-up.
  std::vector<std::vector<Frame>> symbolize(std::span<const StackId> stacks);

  /// Lets one run of the program serve many later calls of `symbolize`.
  void prepare(std::span<const StackId> stacks);

 private:
  struct Cache;
  static Cache& shared_cache();

  std::vector<Frame> frames_of(StackId stack) const;

  Cache& cache_;
  std::lock_guard<ForkSafeMutex> lock_;
};

}  // namespace clvet
