#include "cli/review/timeline.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clvet::cli {

bool belongs_on_timeline(const RecordedCall& call) {
  return call.name.starts_with("clEnqueue") || call.name == "clFinish" || call.name == "clWaitForEvents";
}

std::vector<std::string> memory_of(const RecordedCall& call) {
  std::vector<std::string> memory;
  std::ranges::copy_if(call.objects, std::back_inserter(memory), [](const std::string& label) {
    return std::ranges::any_of(split("buffer|sub-buffer|image|svm", '|'),
                               [&](std::string_view noun) { return lower_case(label).starts_with(noun); });
  });
  return memory;
}

// Walks back from the end, where the open mappings are known; the maps that opened them may be long forgotten.
Timeline timeline_of(const Recording& recording) {
  Timeline timeline;
  std::multiset<std::string> open;
  for (const RecordedMapping& mapping : recording.mappings) open.insert(mapping.object);
  for (auto call = recording.calls.rbegin(); call != recording.calls.rend() && timeline.rows.size() < kTimelineRows;
       ++call) {
    if (!belongs_on_timeline(*call)) continue;
    const std::vector<std::string> memory = call->failed ? std::vector<std::string>() : memory_of(*call);
    const bool maps = !memory.empty() && call->name.find("Map") != std::string::npos;
    const bool unmaps = !memory.empty() && call->name.find("Unmap") != std::string::npos;
    if (unmaps || (maps && !open.contains(memory.front()))) open.insert(memory.front());

    const bool in_flight =
        std::ranges::find(recording.in_flight, call->sequence, &RecordedCommand::sequence) != recording.in_flight.end();
    timeline.rows.push_back({&*call, in_flight, {open.begin(), open.end()}});
    timeline.queues.insert(call->queue);
    timeline.mapped.insert(open.begin(), open.end());
    if (maps) open.erase(open.find(memory.front()));
  }
  std::ranges::reverse(timeline.rows);
  return timeline;
}

}  // namespace clvet::cli
