#include "layer/report/symbols.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <string>

#include "common/base/forever.hpp"
#include "common/formats/symbol_protocol.hpp"
#include "layer/report/symbolizer_process.hpp"
#include "layer/runtime/modules.hpp"

namespace clvet {
namespace {

Frame frame_of_call(uintptr_t return_address) {
  // The byte before a return address belongs to the call.
  const uintptr_t call = return_address - 1;
  const auto module = host::find_module(call);
  if (!module) return {.offset = call};
  return {.module = module->path(), .offset = call - module->bias};
}

}  // namespace

struct Symbolizer::Cache {
  ForkSafeMutex mutex{LockRank::log};
  tsl::robin_map<uintptr_t, std::vector<Frame>> frames;  // several for an address where calls were inlined
};

Symbolizer::Cache& Symbolizer::shared_cache() {
  static Forever<Cache> cache;
  return *cache;
}

Symbolizer::Symbolizer() : cache_(shared_cache()), lock_(cache_.mutex) {}

void Symbolizer::prepare(std::span<const StackId> stacks) {
  std::vector<uintptr_t> addresses;
  std::vector<Frame> calls;
  for (const StackId stack : stacks) {
    for (const uintptr_t address : addresses_of(stack)) {
      if (cache_.frames.contains(address)) continue;
      const Frame frame = is_interned_frame(address) ? interned_frame(address) : frame_of_call(address);
      cache_.frames[address] = {frame};
      if (is_interned_frame(address)) continue;
      addresses.push_back(address);
      calls.push_back(frame);
    }
  }
  std::vector<std::vector<Frame>> resolved = resolve_addresses(calls, run_symbolizer);
  for (size_t index = 0; index < addresses.size(); ++index)
    cache_.frames[addresses[index]] = std::move(resolved[index]);
}

std::vector<std::vector<Frame>> Symbolizer::symbolize(std::span<const StackId> stacks) {
  prepare(stacks);
  std::vector<std::vector<Frame>> frames;
  for (const StackId stack : stacks) frames.push_back(frames_of(stack));
  return frames;
}

std::vector<Frame> Symbolizer::frames_of(StackId stack) const {
  std::vector<Frame> native;
  std::vector<Frame> interpreted;
  for (const uintptr_t address : addresses_of(stack)) {
    std::ranges::copy(cache_.frames.at(address), std::back_inserter(is_interned_frame(address) ? interpreted : native));
  }
  return application_stack(std::move(native), interpreted);
}

}  // namespace clvet
