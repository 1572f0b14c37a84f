#include "layer/entry/extensions.hpp"

#include <array>
#include <cstring>
#include <mutex>
#include <string_view>
#include <utility>

#include "layer/entry/interception.hpp"
#include "layer/entry/lifecycle.hpp"
#include "layer/entry/routes.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/report/tally.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/kernels.hpp"

namespace clvet::track {
namespace {

// Extension functions take only integers and pointers, and none takes more than this many. On the 64-bit calling
// conventions of Linux, passing on more words than the caller gave is harmless.
using Word = uintptr_t;
using AnyFunction = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                             Word, Word, Word);
using Words = std::array<Word, 18>;
constexpr size_t kWrapperCount = 192;

struct WrappedFunction {
  AnyFunction function = nullptr;
  const char* name = nullptr;
  const Dispatch* next = nullptr;
};

constinit std::array<WrappedFunction, kWrapperCount> wrapped{};
constinit std::mutex wrapping;

bool mentions(std::string_view name, std::string_view part) { return name.find(part) != std::string_view::npos; }

/// Gives up what the function could make untrue, so that it leads to no false finding.
void allow_for(std::string_view name, const Words& words) {
  const bool submits = name.starts_with("clEnqueue") || mentions(name, "Blocking");
  {
    const LockedState state;
    ++calls_seen;
    ++state->unmodelled.calls;
    state->unmodelled.pointers |= mentions(name, "Alloc") || mentions(name, "Pointer");
    state->unmodelled.ordering |= submits && mentions(name, "Semaphore");
    state->unmodelled.writes |= submits || mentions(name, "ContentSize");
    if (name.starts_with("clSetKernelArg")) {
      set_opaque_argument(*state, reinterpret_cast<const void*>(words[0]), static_cast<uint32_t>(words[1]));
    }
    // Its wait list, its event and whether it blocks are all unknown.
    if (submits) state->order.complete_everything();
  }
  if (submits) notify_observers(Completed{.in_callback = true});
}

/// For the functions that return a new core object, such as clCreateBufferNV.
std::optional<ObjectType> type_created_by(std::string_view name) {
  if (name.starts_with("clCreateBuffer") || name.starts_with("clCreateImage")) return ObjectType::memory;
  if (name.starts_with("clCreateCommandQueue")) return ObjectType::queue;
  if (name.starts_with("clCreateProgramWith")) return ObjectType::program;
  return std::nullopt;
}

Word call_extension(const WrappedFunction& target, const Words& words) {
  if (this_thread.inside || has_given_up()) return std::apply(target.function, words);
  ensure_started(*target.next);
  Interception current(CallId::extension, {}, *target.next, {}, true, target.name);
  catch_exceptions([&] {
    allow_for(target.name, words);
    check_and_report(Skipped{target.name, "clvet does not model this extension function"});
  });
  current.frame.result = std::apply(target.function, words);
  // What died during the call may have made room for what it created.
  ++LockedState()->unmodelled.calls;
  if (const auto type = type_created_by(target.name); type && current.frame.result != 0) {
    catch_exceptions([&] { discover_created(reinterpret_cast<void*>(current.frame.result), *type); });
  }
  return current.frame.result;
}

template <size_t Slot, class... Arguments>
__attribute__((no_sanitize("address"))) Word extension_wrapper(Arguments... arguments) {
  return call_extension(wrapped[Slot], {arguments...});
}

template <size_t... Slots>
constexpr std::array<AnyFunction, kWrapperCount> all_wrappers(std::index_sequence<Slots...> /*slots*/) {
  return {extension_wrapper<Slots>...};
}

constexpr auto kWrappers = all_wrappers(std::make_index_sequence<kWrapperCount>());

/// For a function that the dispatch table has too, such as clCreateFromGLBuffer.
void* own_entry_point(std::string_view name, const Dispatch& next) {
  const Dispatch* table = find_call(name) ? open_route(next) : nullptr;
  if (table == nullptr) return nullptr;
#define CLVET_CALL(function, result, parameters, arguments) \
  if (name == "cl" #function) return reinterpret_cast<void*>(table->cl##function);
#include "generated/call_list.inc"
#undef CLVET_CALL
  return nullptr;
}

/// Null when there is no wrapper left.
void* generic_wrapper(const char* name, void* address, const Dispatch& next) {
  const auto function = reinterpret_cast<AnyFunction>(address);
  const std::lock_guard lock(wrapping);
  for (size_t slot = 0; slot < kWrapperCount; ++slot) {
    if (wrapped[slot].function == nullptr) wrapped[slot] = {function, strdup(name), &next};
    if (wrapped[slot].function == function) return reinterpret_cast<void*>(kWrappers[slot]);
  }
  return nullptr;
}

void* wrap(const char* name, void* address, const Dispatch& next) {
  if (address == nullptr || name == nullptr) return address;
  // Loaders look these up for their own use, and a query changes nothing.
  const std::string_view text = name;
  const bool is_query = text.starts_with("clGet") && !mentions(text, "DeviceIDs");
  if (text.starts_with("clIcd") || is_query || sizeof(Word) != 8) return address;
  if (void* own = own_entry_point(name, next)) return own;
  if (void* wrapper = generic_wrapper(name, address, next)) return wrapper;
  catch_exceptions([&] {
    LockedState()->unmodelled = {UINT64_MAX / 2, true, true, true};
    check_and_report(Skipped{name, "the application looked up more extension functions than clvet can follow"});
  });
  return address;
}

}  // namespace

void* forward(const call::GetExtensionFunctionAddress& call, const Dispatch& next) {
  return wrap(call.func_name, call.forward(next), next);
}

void* forward(const call::GetExtensionFunctionAddressForPlatform& call, const Dispatch& next) {
  return wrap(call.func_name, call.forward(next), next);
}

}  // namespace clvet::track
