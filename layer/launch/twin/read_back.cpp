#include "layer/launch/twin/read_back.hpp"

#include "layer/launch/twin/workspace.hpp"
#include "layer/model/state.hpp"

namespace clvet::twin {
namespace {

constexpr uint64_t kLargestReadBack = 64 << 20;

bool is_at_rest(const Launch& launch, size_t parameter, const Memory& memory) {
  const LockedState state;
  const Storage& storage = *memory.storage;
  const auto is_complete = [&](const Use& use) { return state->order.is_complete(use.position.tick); };
  return memory.usable() && !memory.has_unseen_writers() && storage.mappings.empty() && !storage.dropped &&
         !state->unmodelled.writes && storage.writes.count() == launch.earlier_writes[parameter].count() &&
         std::ranges::all_of(storage.uses, is_complete);
}

}  // namespace

std::optional<std::string> read_back(const Launch& launch, size_t parameter) {
  const Memory* memory = launch.arguments()[parameter].memory();
  if (memory == nullptr || !memory->is_buffer() || memory->size > kLargestReadBack) return std::nullopt;
  if (!is_at_rest(launch, parameter, *memory)) return std::nullopt;
  cl_command_queue queue = Workspace::reading_queue(*memory->context, launch.target->device->id());
  std::string bytes(memory->size, '\0');
  if (queue == nullptr) return std::nullopt;
  const cl_int status =
      driver().clEnqueueReadBuffer(queue, memory->id(), CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
  return status == CL_SUCCESS ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace clvet::twin
