// The host's side of commands. The caller holds the state's lock.
#pragma once

#include "layer/host/guard/stray.hpp"
#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

/// The addresses that a command reads, or writes, as the host's side of a transfer.
std::optional<Region> host_side(const Command& command, bool written);

/// The addresses of an access to SVM or to a CL_MEM_USE_HOST_PTR object, and of all its storage.
Region addresses_of(const Access& access);
ByteRange addresses_of_storage(const Memory& memory);

/// Whether a kernel may reach SVM allocations that are not among its arguments.
bool follows_pointers(const Launch& launch);

/// Reports a call that is given bytes which the host itself could not touch.
void check_given_memory(const Region& addresses, Touch touch, bool counts_transfers);

/// Before the command is forwarded.
void add_driver_uses(const Command& command);

/// After the driver has taken a non-blocking one.
void watch_transfer(const Command& command);

}  // namespace clvet::guard
