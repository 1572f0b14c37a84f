#pragma once

#include <span>
#include <vector>

#include "layer/model/state.hpp"

namespace clvet::track {

/// The objects among the arguments of a function whose signature is not known. Words beyond its real arguments can add
/// to them, so they may be used only to give knowledge up.
struct NamedObjects {
  /// It finds handles and SVM pointers, and the entries of each list that follows its count.
  NamedObjects(std::span<const uintptr_t> words, const State& state);

  std::vector<std::shared_ptr<const Memory>> memory;  // with all that the kernels can reach
  std::vector<std::shared_ptr<const Kernel>> kernels;
  std::vector<Position> events;

 private:
  bool add(const void* word, const State& state);
  void add_reachable(const KernelBindings& bindings, const State& state);
};

}  // namespace clvet::track
