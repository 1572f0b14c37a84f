// These functions find the host memory that a command touches. The caller holds the state's lock.
#pragma once

#include "layer/model/command.hpp"
#include "layer/model/events/host_memory.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

/// Gives the addresses that a command reads, or writes, as the host's side of a transfer.
std::optional<Region> host_side(const Command& command, bool written);

/// These give host addresses, so they apply only to SVM and to CL_MEM_USE_HOST_PTR objects.
Region addresses_of(const Access& access);
ByteRange addresses_of_storage(const Memory& memory);

/// Tells whether a kernel may reach SVM allocations that are not among its arguments.
bool follows_pointers(const Launch& launch);

/// Reports a call that is given bytes which the host itself could not touch.
void check_given_memory(const Region& addresses, CpuAccess access, bool counts_transfers);

/// Call this before the command is forwarded, so that the driver never meets a guard page.
void add_driver_uses(const Command& command);

/// Call this once the driver has accepted a non-blocking command.
void watch_transfer(const Command& command);

}  // namespace clvet::guard
