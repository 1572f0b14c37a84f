#include "layer/host/types/structs.hpp"

#include <map>
#include <mutex>
#include <set>

#include <memory>
#include "common/base/forever.hpp"
#include "common/base/text.hpp"
#include "layer/model/debug_information.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/modules.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::host {
namespace {

constexpr size_t kMostQuestions = 64;
constexpr size_t kMostExamined = 1 << 16;

struct KnownScopes {
  ForkSafeMutex mutex{LockRank::inner};
  std::map<uintptr_t, std::shared_ptr<const DebugScope>> by_address;
  std::set<std::string> bare_modules;  // They have no debug information.
  std::set<std::pair<const void*, uint64_t>> examined;
  size_t questions = 0;
};

KnownScopes& known_scopes() {
  static Forever<KnownScopes> known;
  return *known;
}

/// Asks about the frames that are new. `modules` has one for each frame.
void learn_scopes(const Scene& scene, const std::vector<Module>& modules) {
  KnownScopes& known = known_scopes();
  DebugRequest request;
  std::vector<uintptr_t> asked;
  std::unique_lock lock(known.mutex);
  for (size_t index = 0; index < modules.size(); ++index) {
    const uintptr_t address = scene.frames()[index].return_address;
    const std::string path = modules[index].path();
    if (known.by_address.contains(address) || known.bare_modules.contains(path) ||
        base_name(path).starts_with("libc.so"))
      continue;
    // The byte before a return address belongs to the call.
    request.addresses.push_back({path, address - 1 - modules[index].bias});
    asked.push_back(address);
  }
  if (asked.empty()) return;
  const bool may_ask = known.questions++ < kMostQuestions;
  lock.unlock();
  std::optional<DebugResponse> response = may_ask ? ask_debug_information(request) : std::nullopt;
  lock.lock();
  if (!response) {
    known.questions = kMostQuestions;
    return note_check_off(
        CheckId::struct_layout_mismatch,
        "the host's debug information took too long to read, so some structs were judged by size alone");
  }
  for (size_t index = 0; index < asked.size(); ++index) {
    if (!(*response)[index].has_debug_information) known.bare_modules.insert(request.addresses[index].module);
    known.by_address[asked[index]] = std::make_shared<const DebugScope>(std::move((*response)[index]));
  }
}

std::shared_ptr<const DebugScope> scope_of(const Scene::Frame& frame) {
  KnownScopes& known = known_scopes();
  const std::lock_guard lock(known.mutex);
  const auto found = known.by_address.find(frame.return_address);
  return found != known.by_address.end() ? found->second : nullptr;
}

std::optional<uintptr_t> follow(const StructRoute& route, const Scene& scene, const Scene::Frame& frame,
                                uintptr_t bias) {
  std::optional<uintptr_t> address = route.base == StructRoute::kModuleBias ? bias : frame.frame_address;
  if (route.base >= 0) address = frame.registers.at(route.base);
  for (size_t step = 0; address && step < route.offsets.size(); ++step) {
    if (step > 0) address = scene.word_at(*address);
    if (address) *address += route.offsets[step];
  }
  return address;
}

}  // namespace

std::vector<StructLayout> types_in(const Scene& scene) {
  std::vector<Module> modules;
  for (const Scene::Frame& frame : scene.frames()) {
    const std::optional<Module> module = find_module(frame.return_address - 1);
    if (!module) break;
    modules.push_back(*module);
  }
  learn_scopes(scene, modules);

  std::vector<StructLayout> found;
  for (size_t index = 0; index < modules.size(); ++index) {
    const Scene::Frame& frame = scene.frames()[index];
    const std::shared_ptr<const DebugScope> scope = scope_of(frame);
    if (!scope) continue;
    for (const StructRoute& route : scope->routes) {
      const StructLayout& layout = scope->layouts.at(route.layout);
      const std::optional<uintptr_t> start = follow(route, scene, frame, modules[index].bias);
      const uintptr_t offset = scene.pointer() - start.value_or(0);
      if (start && offset % layout.size == 0 && offset / layout.size < route.count) found.push_back(layout);
    }
  }
  return found;
}

std::vector<StructLayout> structs_in(const Scene& scene) {
  std::vector<StructLayout> found = types_in(scene);
  std::erase_if(found, [](const StructLayout& layout) { return layout.is_number; });
  return found;
}

bool was_examined(const void* parameter, uint64_t place) {
  KnownScopes& known = known_scopes();
  const std::lock_guard lock(known.mutex);
  return known.examined.size() >= kMostExamined || known.examined.contains({parameter, place});
}

void note_examined(const void* parameter, uint64_t place) {
  KnownScopes& known = known_scopes();
  const std::lock_guard lock(known.mutex);
  known.examined.emplace(parameter, place);
}

void prepare_structs() { known_scopes(); }

}  // namespace clvet::host
