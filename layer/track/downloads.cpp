#include "layer/track/downloads.hpp"

#include <algorithm>

#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"

namespace clvet::track {
namespace {

// Past this many downloads, only the latest from each call stack is kept.
constexpr size_t kMaxUnorderedDownloads = 32;

bool waiting_covers(const Position& awaited, const Download& download, const State& state) {
  return awaited.tick == download.position.tick || state.order.precedes(download.position.tick, awaited);
}

/// Returns all that the application can still wait for.
std::vector<Position> awaitable_positions(State& state) {
  std::vector<Position> positions(state.awaited_by_callbacks.begin(), state.awaited_by_callbacks.end());
  for (const Object* object : state.live_objects()) {
    if (object->type == ObjectType::event) positions.push_back(static_cast<const Event*>(object)->position);
    if (object->type != ObjectType::queue) continue;
    positions.push_back(state.order.end_of(state.find<Queue>(object->handle)->timeline));
  }
  return positions;
}

}  // namespace

void record_download(const Command& command, State& state) {
  const bool crowded = state.downloads.size() >= kMaxUnorderedDownloads;
  std::erase_if(state.downloads, [&](const Download& old) {
    if (state.order.is_complete(old.position.tick)) return true;
    const bool same_stack =
        old.call_stack.id == command.call_stack.id && old.call_stack.region == command.call_stack.region;
    return same_stack && (crowded || state.order.precedes(old.position.tick, command.position));
  });
  state.downloads.push_back({command.position, command.call_stack});
}

void abandon_downloads(const Queue& queue, State& state, Findings& found) {
  std::erase_if(state.downloads, [&](const Download& each) { return state.order.is_complete(each.position.tick); });
  if (state.downloads.empty()) return;
  const Position end = state.order.end_of(state.edit(queue).timeline);
  const auto is_on_queue = [&](const Download& download) { return waiting_covers(end, download, state); };
  if (std::ranges::none_of(state.downloads, is_on_queue)) return;
  const std::vector<Position> awaitable = awaitable_positions(state);
  std::erase_if(state.downloads, [&](const Download& download) {
    const auto covers = [&](const Position& position) { return waiting_covers(position, download, state); };
    if (!is_on_queue(download) || std::ranges::any_of(awaitable, covers)) return false;
    run_checks(AbandonedDownload{download, queue}, state, found);
    return true;
  });
}

}  // namespace clvet::track
