// This file lists the fields of each record in the log, in the order in which they are written. The writer and the
// parser both work from these lists, and docs/log-format.md describes them for users.
//
// `field(name, member, rule)` is written and read. `field.derived(name, value)` is only written, for other readers.
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

#include "common/formats/log_format.hpp"
#include "common/formats/recorder.hpp"

namespace clvet::log_schema {

struct Rule {
  bool omit_if_empty = false;
  /// Readers refuse lines over 16 MiB, and a build log or a generated source line can be longer than that.
  bool clip_text = false;
};

inline constexpr Rule kIfSet{.omit_if_empty = true};
inline constexpr Rule kClipped{.clip_text = true};
inline constexpr Rule kClippedIfSet{.omit_if_empty = true, .clip_text = true};

/// The writer passes a constant record, and the parser passes one to fill.
template <class Given, class Record>
concept Is = std::same_as<std::remove_const_t<Given>, Record>;

/// This is the value of the field "type".
template <class Record>
inline constexpr std::string_view kType{};
template <>
inline constexpr std::string_view kType<StartRecord> = "start";
template <>
inline constexpr std::string_view kType<FindingRecord> = "finding";
template <>
inline constexpr std::string_view kType<RepeatRecord> = "repeat";
template <>
inline constexpr std::string_view kType<DeviceRecord> = "device";
template <>
inline constexpr std::string_view kType<ProgressRecord> = "progress";
template <>
inline constexpr std::string_view kType<SummaryRecord> = "summary";
template <>
inline constexpr std::string_view kType<ExitRecord> = "exit";
template <>
inline constexpr std::string_view kType<RecordedCall> = "call";

/// These follow "type" in every record.
void list_fields(Is<RecordOrigin> auto& origin, auto& field) {
  field("run", origin.run);
  field("pid", origin.pid);
  field("host", origin.host, kIfSet);
  field("rank", origin.rank, kIfSet);
}

void list_fields(Is<StartRecord> auto& start, auto& field) {
  field("format", start.format);
  field.derived("version", std::string(CLVET_VERSION));
  field("argv", start.argv, kClipped);
  field("mode", start.mode);
  field("via", start.via, kClipped);
  field("cwd", start.cwd, kClippedIfSet);
  field("time", start.time, kClippedIfSet);
  field("recorder", start.recorder, kClippedIfSet);
}

void list_fields(Is<Frame> auto& frame, auto& field) {
  field("function", frame.function, kClippedIfSet);
  field("file", frame.file, kClippedIfSet);
  field("line", frame.line, kIfSet);
  field("module", frame.module, kClippedIfSet);
  field("offset", frame.offset, kIfSet);
}

void list_fields(Is<KernelLine> auto& at, auto& field) {
  field("file", at.file, kClippedIfSet);
  field("line", at.line, kIfSet);
  field("column", at.column, kIfSet);
  field("length", at.length, kIfSet);
  field("text", at.text, kClippedIfSet);
  field("label", at.label, kClippedIfSet);
  field("file_column", at.file_column, kIfSet);
  field("source", at.source, kClippedIfSet);
  field("source_line", at.source_line, kIfSet);
}

void list_fields(Is<KernelRecord> auto& kernel, auto& field) {
  field("name", kernel.name, kClipped);
  list_fields(kernel.at, field);
  field("evidence", kernel.evidence, kClippedIfSet);
  field("also", kernel.also, kIfSet);
  field("symbol", kernel.symbol, kClippedIfSet);
}

void list_fields(Is<RelatedRecord> auto& related, auto& field) {
  field("label", related.label);
  field("call", related.call);
  field("stack", related.stack);
}

void list_fields(Is<Extent> auto& extent, auto& field) {
  field("object", extent.object);
  field("size", extent.size);
  field("begin", extent.begin);
  field("end", extent.end);
}

void list_fields(Is<ArgumentRecord> auto& argument, auto& field) {
  field("name", argument.name, kClipped);
  field("value", argument.value, kClipped);
}

void list_fields(Is<LaunchRecord> auto& launch, auto& field) {
  field("number", launch.number);
  field("global", launch.global);
  field("local", launch.local);
  field("offset", launch.offset);
  field("driver_picks_local", launch.driver_picks_local, kIfSet);
  field("arguments", launch.arguments);
}

void list_fields(Is<FindingRecord> auto& finding, auto& field) {
  field("key", finding.key);
  field("id", finding.id);
  field("severity", finding.severity);
  field("message", finding.message, kClipped);
  field("details", finding.details, kClipped);
  field("help", finding.help, kClippedIfSet);
  field("call", finding.call);
  field("stack", finding.stack);
  field("kernel", finding.kernel, kIfSet);
  field("related", finding.related);
  field("extent", finding.extent, kIfSet);
  field("objects", finding.objects, kClippedIfSet);
  field("region", finding.region, kClippedIfSet);
  field("launch", finding.launch, kIfSet);
  field("follows", finding.follows, kIfSet);
}

void list_fields(Is<RepeatRecord> auto& repeat, auto& field) {
  field("key", repeat.key);
  field("count", repeat.count);
}

void list_fields(Is<DeviceRecord> auto& device, auto& field) {
  field("name", device.name);
  field("platform", device.platform);
  field("version", device.version);
  field("driver", device.driver);
}

void list_fields(Is<LaunchCounts> auto& launches, auto& field) {
  field.derived("total", launches.total());
  field("proven", launches.proven);
  field("instrumented", launches.instrumented);
  field("unchecked", launches.unchecked);
  field("refused", launches.refused);
}

void list_fields(Is<CheckOff> auto& off, auto& field) {
  field("id", off.id);
  field("reason", off.reason);
}

void list_fields(Is<SuppressionUse> auto& use, auto& field) {
  field("file", use.file);
  field("line", use.line);
  field("reason", use.reason);
  field("hits", use.hits);
}

void list_fields(Is<UncheckedLaunches> auto& unchecked, auto& field) {
  field("cause", unchecked.cause);
  field("reason", unchecked.reason);
  field("advice", unchecked.advice);
  field("launches", unchecked.launches);
  field("kernels", unchecked.kernels);
}

void list_fields(Is<UnprovenReason> auto& unproven, auto& field) {
  field("kernel", unproven.kernel, kClipped);
  field("outcome", unproven.outcome);
  field("reason", unproven.reason, kClipped);
  list_fields(unproven.at, field);
}

void list_fields(Is<ProgressRecord> auto& progress, auto& field) {
  field("launches", progress.launches);
  field("unchecked", progress.unchecked, kIfSet);
  field("suppressed", progress.suppressed, kIfSet);
}

void list_fields(Is<SummaryRecord> auto& summary, auto& field) {
  field("calls", summary.calls);
  field("repeated_calls", summary.repeated_calls, kIfSet);
  field("errors", summary.errors);
  field("warnings", summary.warnings);
  field("notes", summary.notes);
  field("suppressed", summary.suppressed);
  field("not_checked", summary.not_checked);
  field("follow_ons", summary.follow_ons, kIfSet);
  field("launches", summary.launches);
  field("kernels", summary.kernels);
  field("unchecked", summary.unchecked, kIfSet);
  field("unproven", summary.unproven, kIfSet);
  field("off", summary.off);
  field("suppressions", summary.suppressions, kIfSet);
}

void list_fields(Is<ExitRecord> auto& exit, auto& field) {
  field("signal", exit.signal, kIfSet);
  field("status", exit.status, Rule{.omit_if_empty = exit.signal != 0});
}

template <Is<RecordedCall> Call>
void list_fields(Call& call, auto& field) {
  field("sequence", call.sequence);
  field("thread", call.thread);
  field("time", call.entered);
  uint64_t duration = call.left.value_or(call.entered) - call.entered;
  field("duration", duration);
  if constexpr (!std::is_const_v<Call>) call.left = call.entered + duration;
  field("name", call.name);
  field("arguments", call.arguments);
  field("result", call.result);
  field("failed", call.failed);
  field("objects", call.objects);
  field("queue", call.queue, kIfSet);
  field("kernel", call.kernel, kIfSet);
  if (!call.stack.empty()) field.derived("site", place_of(call.stack.front()));
}

}  // namespace clvet::log_schema
