#include "layer/launch/twin/workspace.hpp"

#include <bit>

#include "layer/runtime/driver_query.hpp"

namespace clvet::twin {
namespace {

constexpr uint64_t kMaxPooledBytes = uint64_t{8} << 20;

cl_uint reference_count(cl_context context) {
  return query<cl_uint>(driver().clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT).value_or(0);
}

}  // namespace

HolderCount Workspace::holders_of(const Context& context) {
  const LockedState state;
  return of(context).holders_;
}

Buffer Workspace::make_buffer(const Context& context, uint64_t size, const void* contents) {
  const cl_mem_flags flags = contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0;
  cl_mem memory = driver().clCreateBuffer(context.id(), flags, size, const_cast<void*>(contents), nullptr);
  return {Owned(memory, holders_of(context)), size};
}

Buffer Workspace::take_report_buffer(const Context& context, uint64_t least_size, uint64_t stride) {
  const uint64_t size = std::bit_ceil(least_size);
  {
    const LockedState state;
    Workspace& workspace = of(context);
    if (auto pooled = workspace.report_buffers_.extract({size, stride})) {
      workspace.pooled_bytes_ -= size;
      return std::move(pooled.mapped());
    }
  }
  return make_buffer(context, size, std::vector<std::byte>(size).data());
}

void Workspace::return_report_buffer(const Context& context, Buffer buffer, uint64_t stride) {
  const LockedState state;
  Workspace& workspace = of(context);
  if (context.destroyed) return;
  auto& pool = workspace.report_buffers_;
  // The latest buffer is the likeliest to be needed again, so others make room for it.
  while (!pool.empty() && workspace.pooled_bytes_ + buffer.size > kMaxPooledBytes)
    workspace.pooled_bytes_ -= pool.extract(pool.begin()).mapped().size;
  workspace.pooled_bytes_ += buffer.size;
  const std::pair key{buffer.size, stride};
  pool.emplace(key, std::move(buffer));
}

cl_command_queue Workspace::reading_queue(const Context& context, cl_device_id device) {
  {
    const LockedState state;
    const auto& queues = of(context).reading_queues_;
    if (const auto found = queues.find(device); found != queues.end()) return found->second.get();
  }
  Owned queue(driver().clCreateCommandQueue(context.id(), device, 0, nullptr), holders_of(context));
  if (!queue) return nullptr;
  const LockedState state;
  return of(context).reading_queues_.try_emplace(device, std::move(queue)).first->second.get();
}

// Some drivers count the objects made in a context among its references. One more object shows whether this one does.
cl_uint Workspace::references_held(const Context& context) {
  run_deferred_releases();
  const int32_t holders = *holders_of(context);
  if (holders == 0) return 0;
  const cl_uint before = reference_count(context.id());
  const Buffer trial = make_buffer(context, 1, nullptr);
  return reference_count(context.id()) > before ? holders : 0;
}

}  // namespace clvet::twin
