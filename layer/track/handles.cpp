#include "layer/track/handles.hpp"

namespace clvet::track {
namespace {

bool may_be_null(CallId call, const ArgumentInfo& argument) {
  if (argument.object == ObjectType::platform) return true;
  if (argument.object == ObjectType::queue) return name_of(call).starts_with("clCommand");
  const bool device_is_optional = call == CallId::SharedMemAllocINTEL || call == CallId::GetKernelWorkGroupInfo ||
                                  call == CallId::GetKernelSubGroupInfo || call == CallId::GetKernelSubGroupInfoKHR;
  return device_is_optional && argument.object == ObjectType::device;
}

}  // namespace

HandleUse classify(const State& state, const void* handle, ObjectType expected) {
  using Status = HandleUse::Status;
  HandleUse use;
  use.handle = handle;
  use.object = state.find_object(handle);
  if (use.object != nullptr) {
    if (use.object->type != expected) {
      use.status = Status::wrong_type;
    } else if (!use.object->usable() && !use.object->adopted) {
      use.status = Status::released;
    }
  } else if (handle == nullptr) {
    use.status = Status::null;
  } else {
    use.tombstone = state.find_tombstone(handle);
    use.status = use.tombstone != nullptr ? Status::destroyed : Status::garbage;
  }
  return use;
}

bool may_be_foreign(const State& state, const HandleUse& use) {
  if (use.status == HandleUse::Status::garbage) return true;
  // clvet may have missed the end of an adopted object, too.
  if (use.status == HandleUse::Status::wrong_type) return use.object->adopted;
  return use.status == HandleUse::Status::destroyed && use.tombstone->extension_calls != state.unmodelled.calls;
}

bool resolve_handles(const State& state, const CallFrame& frame, std::pmr::vector<HandleUse>& handles) {
  const std::span<const ArgumentInfo> arguments = info_of(frame.id).arguments;
  bool all_sound = true;
  const auto add = [&](const ArgumentInfo& argument, int index, const void* handle) {
    HandleUse& use = handles.emplace_back(classify(state, handle, argument.object));
    use.argument = &argument;
    use.index = index;
    all_sound &= use.sound();
  };

  handles.clear();
  for (size_t at = 0; at < arguments.size(); ++at) {
    const ArgumentInfo& argument = arguments[at];
    if (argument.role == ArgumentRole::other) continue;
    const auto* value = reinterpret_cast<const void*>(frame.words[at]);
    if (argument.role == ArgumentRole::handle) {
      if (value != nullptr || !may_be_null(frame.id, argument)) add(argument, -1, value);
    } else if (const uint64_t count = frame.words[at - 1]; value != nullptr && count <= kMaxListLength) {
      const auto* list = static_cast<const void* const*>(value);
      for (uint32_t index = 0; index < count; ++index) add(argument, static_cast<int>(index), list[index]);
    } else if (value != nullptr) {
      all_sound = false;
    }
  }
  return all_sound;
}

}  // namespace clvet::track
