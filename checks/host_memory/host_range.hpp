// Every call that creates a memory object from host memory, or transfers to or from it, is reduced to one HostRange.
#pragma once

#include <optional>

#include "checks/calls/common/image_request.hpp"
#include "checks/check.hpp"
#include "layer/host/address_space/blocks.hpp"

namespace clvet::checks {

struct HostRange {
  const char* verb() const { return use == Use::source ? "reads" : use == Use::target ? "writes" : "uses"; }
  uintptr_t address() const { return to_word(pointer); }
  ByteRange bytes() const { return ByteRange::sized(address(), size); }

  enum class Use : uint8_t { source, target, storage };

  const void* pointer;
  uint64_t size;  // It runs from `pointer` to the last byte that is touched.
  Use use;
  std::string_view call = name_of(this_thread.frame->id);
};

using HostRangeCheck = void (*)(const HostRange&, const State&, Findings&);

/// These give nothing for a call without host memory, or for SVM, which has checks of its own.
std::optional<HostRange> range_of_creation(cl_mem_flags flags, const void* pointer, uint64_t size, const State& state);
std::optional<HostRange> range_of_image(const ImageRequest& image, const State& state);
std::optional<HostRange> range_of_transfer(const std::optional<HostAccess>& host, const Command& command,
                                           const State& state);

template <HostRangeCheck Check, class Call>
void on_buffer_creation(const Call& call, const State& state, Findings& out) {
  if (const auto range = range_of_creation(call.flags, call.host_ptr, call.size, state)) Check(*range, state, out);
}

template <HostRangeCheck Check>
void on_image_creation(const ImageRequest& image, const State& state, Findings& out) {
  if (const auto range = range_of_image(image, state)) Check(*range, state, out);
}

template <HostRangeCheck Check>
void on_host_transfer(const Command& command, const State& state, Findings& out) {
  if (!command.host_source && !command.host_target) return;
  if (const auto range = range_of_transfer(command.host_source, command, state)) Check(*range, state, out);
  if (const auto range = range_of_transfer(command.host_target, command, state)) Check(*range, state, out);
}

template <HostRangeCheck Check>
void listen_to_host_ranges(Listener& listener) {
  listener.on(on_buffer_creation<Check, call::CreateBuffer>);
  listener.on(on_buffer_creation<Check, call::CreateBufferWithProperties>);
  listen_to_image_requests<on_image_creation<Check>>(listener);
  listener.on(on_host_transfer<Check>);
}

}  // namespace clvet::checks
