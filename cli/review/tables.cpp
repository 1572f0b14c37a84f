#include "cli/review/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include <fmt/ranges.h>
#include <set>
#include "cli/log/identity.hpp"
#include "common/base/text.hpp"
#include "common/formats/stack_view.hpp"

namespace clvet::cli {
namespace {

constexpr size_t kRowsPerThread = 8;
constexpr size_t kRowsPerTable = 20;

/// Keeps the last rows, which are the nearest to the end.
Table shortened(Table table, uint64_t already_left_out = 0) {
  const size_t excess = table.rows.size() - std::min(table.rows.size(), kRowsPerTable);
  table.rows.erase(table.rows.begin(), table.rows.begin() + excess);
  if (excess + already_left_out > 0) table.title += fmt::format(" ({} more not shown)", excess + already_left_out);
  if (table.rows.empty()) table.rows = {{"none"}};
  return table;
}

Table calls_in_progress(const Recording& recording) {
  Table table{"Calls in progress"};
  for (const RecordedCall& call : recording.calls) {
    if (call.in_progress())
      table.rows.push_back({fmt::format("thread {}", call.thread), site_of(call.stack), describe(call)});
  }
  return shortened(std::move(table));
}

Table commands_in_flight(const Recording& recording) {
  Table table{"Commands in flight"};
  for (const RecordedCommand& command : recording.in_flight) {
    const std::string kernel = command.kernel.empty() ? "" : fmt::format(" of kernel '{}'", command.kernel);
    // What has ended would push the running command out of a long table.
    if (command.progress == Progress::ended) continue;
    const std::string progress =
        command.progress == Progress::unknown ? "" : fmt::format(" ({})", name_of(command.progress));
    table.rows.push_back(
        {command.queue, site_of(command.stack), fmt::format("{}{}{}", command.call, kernel, progress)});
  }
  // The oldest commands are the ones that hold up the rest.
  if (table.rows.size() > kRowsPerTable) {
    table.title += fmt::format(" ({} more not shown)", table.rows.size() - kRowsPerTable);
    table.rows.resize(kRowsPerTable);
  }
  return shortened(std::move(table));
}

void add_last_calls(const Recording& recording, std::vector<Table>& tables) {
  std::map<uint32_t, std::vector<const RecordedCall*>> by_thread;
  for (const RecordedCall& call : recording.calls) by_thread[call.thread].push_back(&call);
  for (const auto& [thread, calls] : by_thread) {
    const bool got_signal = recording.signal && recording.signal->thread == thread;
    Table& table = tables.emplace_back(
        Table{fmt::format("Last calls of thread {}{}", thread, got_signal ? ", which got the signal" : "")});
    for (const RecordedCall* call : std::span(calls).last(std::min(calls.size(), kRowsPerThread)))
      table.rows.push_back(row_of(*call));
  }
}

Table live_objects(const Recording& recording) {
  Table table{"Live objects"};
  for (const RecordedObject& object : recording.objects) {
    const std::string about = object.size > 0 ? counted(object.size, "byte") : object.kernel;
    table.rows.push_back({object.label, about, site_of(object.stack), object.call});
  }
  return shortened(std::move(table), recording.objects_left_out);
}

Table open_mappings(const Recording& recording) {
  Table table{"Open mappings"};
  for (const RecordedMapping& mapping : recording.mappings) {
    table.rows.push_back({mapping.object, fmt::format("{} at {:#x}", counted(mapping.size, "byte"), mapping.address),
                          mapping.flags, site_of(mapping.stack), mapping.call});
  }
  return shortened(std::move(table));
}

}  // namespace

std::string site_of(const std::vector<Frame>& stack) {
  const std::vector<Frame> frames = frames_to_show(stack);
  if (frames.empty()) return "";
  const Frame& frame = frames.front();
  if (frame.function.empty()) return place_of(frame);
  return fmt::format("{} {}", clipped(short_name(frame.function), 60), place_of(frame));
}

std::string seconds_of(uint64_t nanoseconds) { return fmt::format("{:.6f} s", static_cast<double>(nanoseconds) / 1e9); }

std::vector<std::string> row_of(const RecordedCall& call) {
  return {seconds_of(call.entered), site_of(call.stack), describe(call)};
}

std::vector<std::string> running_lines(const Recording& recording) {
  std::vector<std::string> lines;
  std::map<std::string, std::set<std::string>> uncertain;  // kernels by queue
  uint64_t uncertain_for = 0;
  for (const RecordedCommand& command : recording.in_flight) {
    const std::string what = command.kernel.empty() ? command.call : fmt::format("kernel '{}'", command.kernel);
    if (command.progress == Progress::running) {
      lines.push_back(fmt::format("{} on {} has run for at least {:.1f} s; it was enqueued at {}", what, command.queue,
                                  static_cast<double>(command.running_for) / 1e9, site_of(command.stack)));
    } else if (command.progress == Progress::perhaps_running) {
      uncertain[command.queue].insert(what);
      uncertain_for = command.running_for;
    }
  }
  for (const auto& [queue, kernels] : uncertain) {
    lines.push_back(fmt::format("{} has been in a series of launches of {} for at least {:.1f} s", queue,
                                fmt::join(kernels, " and "), static_cast<double>(uncertain_for) / 1e9));
  }
  return lines;
}

std::vector<Table> tables_of(const Recording& recording) {
  if (recording.calls.empty() && recording.objects.empty()) return {};
  std::vector<Table> tables{calls_in_progress(recording), commands_in_flight(recording)};
  add_last_calls(recording, tables);
  tables.push_back(live_objects(recording));
  tables.push_back(open_mappings(recording));
  return tables;
}

}  // namespace clvet::cli
