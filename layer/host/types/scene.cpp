#include "layer/host/types/scene.hpp"

#include <unwind.h>

#include <algorithm>
#include <cstring>

#include "common/formats/symbol_protocol.hpp"
#include "layer/runtime/modules.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::host {
namespace {

constexpr size_t kMostFrames = 16;
constexpr size_t kMostStackBytes = 32 << 10;

#if defined(__x86_64__)
constexpr size_t kStackPointer = 7;
constexpr std::array kPreservedRegisters{3, 6, 12, 13, 14, 15};
#elif defined(__aarch64__)
constexpr size_t kStackPointer = 31;
constexpr std::array kPreservedRegisters{19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
#else
constexpr size_t kStackPointer = 31;
constexpr std::array<int, 0> kPreservedRegisters{};
#endif

// What the unwinder calls the CFA of a frame is that of its callee, which is the frame's own stack pointer.
_Unwind_Reason_Code add_scene_frame(_Unwind_Context* context, void* data) {
  auto& frames = *static_cast<std::vector<Scene::Frame>*>(data);
  const uintptr_t stack_pointer = _Unwind_GetCFA(context);
  const uintptr_t address = _Unwind_GetIP(context);
  if (!frames.empty()) frames.back().frame_address = stack_pointer;
  if (frames.size() == kMostFrames || address == 0) return _URC_END_OF_STACK;
  if (frames.empty()) {
    const std::optional<Module> module = find_module(address);
    if (!module || is_opencl_plumbing(module->name)) return _URC_NO_REASON;
  }
  Scene::Frame& frame = frames.emplace_back(Scene::Frame{address});
  for (const int number : kPreservedRegisters) frame.registers[number] = _Unwind_GetGR(context, number);
  frame.registers[kStackPointer] = stack_pointer;
  return _URC_NO_REASON;
}

}  // namespace

Scene::Scene(const void* pointer) : pointer_(reinterpret_cast<uintptr_t>(pointer)) {
  frames_.reserve(kMostFrames);
  _Unwind_Backtrace(add_scene_frame, &frames_);
  if (frames_.empty()) return;
  stack_start_ = frames_.front().registers[kStackPointer].value_or(0);
  const uintptr_t end = frames_.back().registers[kStackPointer].value_or(0);
  stack_.resize(std::min<size_t>(end - stack_start_, kMostStackBytes));
  if (!try_read(stack_.data(), reinterpret_cast<const void*>(stack_start_), stack_.size())) stack_.clear();
}

std::optional<uintptr_t> Scene::word_at(uintptr_t address) const {
  const uintptr_t offset = address - stack_start_;
  if (offset >= stack_.size() || stack_.size() - offset < sizeof(uintptr_t)) {
    return try_read<uintptr_t>(reinterpret_cast<const void*>(address));
  }
  uintptr_t word = 0;
  std::memcpy(&word, stack_.data() + offset, sizeof word);
  return word;
}

}  // namespace clvet::host
