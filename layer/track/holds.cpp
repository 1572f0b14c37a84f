#include "layer/track/holds.hpp"

#include "layer/model/events.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

void retain_in_driver(const Object& object) {
  if (object.type == ObjectType::queue) driver().clRetainCommandQueue(static_cast<cl_command_queue>(object.handle));
  if (object.type == ObjectType::memory) driver().clRetainMemObject(static_cast<cl_mem>(object.handle));
  if (object.type == ObjectType::sampler) driver().clRetainSampler(static_cast<cl_sampler>(object.handle));
  if (object.type == ObjectType::kernel) driver().clRetainKernel(static_cast<cl_kernel>(object.handle));
}

void release_in_driver(const Object& object) {
  if (object.type == ObjectType::queue) driver().clReleaseCommandQueue(static_cast<cl_command_queue>(object.handle));
  if (object.type == ObjectType::memory) driver().clReleaseMemObject(static_cast<cl_mem>(object.handle));
  if (object.type == ObjectType::sampler) driver().clReleaseSampler(static_cast<cl_sampler>(object.handle));
  if (object.type == ObjectType::kernel) driver().clReleaseKernel(static_cast<cl_kernel>(object.handle));
}

}  // namespace

void hold(std::span<const std::shared_ptr<const Object>> objects) {
  for (const auto& object : objects) retain_in_driver(*object);
  const WritableState state;
  for (const auto& object : objects) ++state->edit(*object).holders;
}

void let_go(std::span<const std::shared_ptr<const Object>> objects) {
  DestroyedObjects destroyed;
  {
    const WritableState state;
    for (const auto& object : objects) state->drop_hold(*object, destroyed);
  }
  for (const auto& object : destroyed) notify_observers(ObjectDestroyed{*object});
  for (const auto& object : objects) release_in_driver(*object);
}

}  // namespace clvet::track
