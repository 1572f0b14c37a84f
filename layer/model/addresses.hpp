// Resolves the raw addresses that a kernel is given, or finds in memory.
#pragma once

#include <cstdint>
#include <optional>

#include "layer/model/launch.hpp"
#include "layer/model/state.hpp"

namespace clvet {

struct ResolvedAddress {
  const Memory* memory;  // an SVM or USM allocation, or a buffer with a device address
  uint64_t offset;       // at most its size, since a pointer just past the end belongs to it too
  bool is_declared;      // by an argument, a list of clSetKernelExecInfo, or indirect access to its kind
};

/// Returns nothing for an address in no live memory that clvet knows.
std::optional<ResolvedAddress> resolve_address(const State& state, const KernelBindings& bindings, uint64_t address);

/// Returns the allocation that held the address, if it was freed before the launch and none has taken its place.
const Memory* find_freed_before(const Launch& launch, const State& state, uint64_t address);

/// Observers hear this, with the state locked, and set `is_vacant` if nothing else can lie at the freed allocation's
/// addresses.
struct VacancyAsked {
  const Memory& freed;
  bool& is_vacant;
};

}  // namespace clvet
