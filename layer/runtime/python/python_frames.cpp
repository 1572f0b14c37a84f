// Puts Python's frames into the stacks of findings.
#include "layer/runtime/python/python_frames.hpp"

#include <tsl/robin_map.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <tuple>

#include "common/base/forever.hpp"
#include "layer/runtime/call_stack.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/python/interpreter.hpp"

namespace clvet::python {
namespace {

constexpr size_t kMaxFrames = 24;
constexpr size_t kMaxPlacesKept = 100'000;

struct PlaceHash {
  size_t operator()(const Place& place) const { return XXH3_64bits(&place, sizeof place); }
};

struct KnownFrames {
  ForkSafeMutex mutex{LockRank::inner};
  tsl::robin_map<Place, uintptr_t, PlaceHash> by_place;
  // Generated code makes the same frame anew each time, and an interned frame is never freed.
  std::map<std::tuple<std::string, std::string, uint32_t>, uintptr_t> by_text;
};

constinit std::optional<Interpreter> interpreter;

uintptr_t frame_at(const Place& place, KnownFrames& known) {
  if (const auto found = known.by_place.find(place); found != known.by_place.end()) return found->second;
  if (known.by_place.size() == kMaxPlacesKept) known.by_place.clear();
  const Frame frame = interpreter->describe(place);
  uintptr_t& interned = known.by_text[{frame.function, frame.file, frame.line}];
  if (interned == 0) interned = intern_frame(frame);
  return known.by_place[place] = interned;
}

KnownFrames& known_frames() {
  static Forever<KnownFrames> known;
  return *known;
}

size_t provide_frames(std::span<uintptr_t> frames) {
  std::array<Place, kMaxFrames> places;
  const size_t count = interpreter->running_places(std::span(places).first(std::min(frames.size(), places.size())));
  KnownFrames& known = known_frames();
  const std::lock_guard lock(known.mutex);
  for (size_t index = 0; index < count; ++index) frames[index] = frame_at(places[index], known);
  return count;
}

}  // namespace

void install() {
  interpreter = Interpreter::find();
  if (!interpreter) return;
  known_frames();  // Its mutex must not be made while another is held.
  frame_provider = provide_frames;
}

}  // namespace clvet::python
