#include "cli/log/parse.hpp"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

namespace clvet::cli {
namespace {

using Json = nlohmann::json;

constexpr size_t kDeepestNesting = 64;
constexpr size_t kMostValues = 200'000;  // a parsed value takes far more memory than its text

std::optional<LineFault> fault_in_shape(std::string_view line) {
  size_t depth = 0;
  size_t values = 0;
  bool in_string = false;
  for (size_t index = 0; index < line.size(); ++index) {
    const char byte = line[index];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++index;
    } else if (byte == '{' || byte == '[') {
      if (++depth > kDeepestNesting) return LineFault::too_deep;
      ++values;
    } else if (byte == '}' || byte == ']') {
      if (depth > 0) --depth;
    } else if (byte == ',') {
      ++values;
    }
  }
  return values > kMostValues ? std::optional(LineFault::too_large) : std::nullopt;
}

/// The member of that name, or null.
Json& member(Json& object, std::string_view name) {
  static Json null;
  const auto found = object.find(name);
  return found == object.end() ? null : *found;
}

std::string take_text(Json& value) { return value.is_string() ? std::move(value.get_ref<std::string&>()) : ""; }
std::string take_text(Json& object, std::string_view name) { return take_text(member(object, name)); }

template <class Number>
Number number_in(Json& object, std::string_view name) {
  const Json& value = member(object, name);
  constexpr auto kLargest = static_cast<uint64_t>(std::numeric_limits<Number>::max());
  if (value.is_number_unsigned()) return static_cast<Number>(std::min(value.get<uint64_t>(), kLargest));
  return value.is_number_integer() && std::is_signed_v<Number> ? value.get<Number>() : 0;
}

template <class Item>
std::vector<Item> take_list(Json& object, std::string_view name, Item (*take_item)(Json&)) {
  std::vector<Item> items;
  Json& list = member(object, name);
  if (!list.is_array()) return items;
  items.reserve(list.size());
  for (Json& item : list) items.push_back(take_item(item));
  return items;
}

Frame take_frame(Json& json) {
  return {take_text(json, "function"), take_text(json, "file"), number_in<uint32_t>(json, "line"),
          take_text(json, "module"), number_in<uint64_t>(json, "offset")};
}

RelatedRecord take_related(Json& json) {
  return {take_text(json, "label"), take_text(json, "call"), take_list(json, "stack", take_frame)};
}

KernelLine take_kernel_line(Json& json) {
  return {take_text(json, "file"),
          number_in<uint32_t>(json, "line"),
          number_in<uint32_t>(json, "column"),
          number_in<uint32_t>(json, "length"),
          take_text(json, "text"),
          take_text(json, "label")};
}

FindingRecord take_finding(Json& json) {
  FindingRecord finding{.key = take_text(json, "key"),
                        .id = take_text(json, "id"),
                        .severity = parse_severity(take_text(json, "severity")).value_or(Severity::error),
                        .message = take_text(json, "message"),
                        .details = take_list(json, "details", take_text),
                        .help = take_text(json, "help"),
                        .call = take_text(json, "call"),
                        .stack = take_list(json, "stack", take_frame),
                        .related = take_list(json, "related", take_related),
                        .objects = take_list(json, "objects", take_text),
                        .region = take_text(json, "region")};
  if (Json& kernel = member(json, "kernel"); kernel.is_object()) {
    finding.kernel = {take_text(kernel, "name"), take_kernel_line(kernel), take_text(kernel, "evidence"),
                      take_list(kernel, "also", take_kernel_line)};
  }
  if (Json& extent = member(json, "extent"); extent.is_object()) {
    finding.extent = {take_text(extent, "object"), number_in<uint64_t>(extent, "size"),
                      number_in<int64_t>(extent, "begin"), number_in<int64_t>(extent, "end")};
  }
  return finding;
}

VersionedStart take_start(Json& json) {
  return {{.argv = take_list(json, "argv", take_text),
           .mode = parse_mode(take_text(json, "mode")).value_or(Mode::standard),
           .via = take_list(json, "via", take_text),
           .cwd = take_text(json, "cwd"),
           .time = take_text(json, "time"),
           .recorder = take_text(json, "recorder")},
          number_in<uint64_t>(json, "format")};
}

LaunchCounts launches_in(Json& json) {
  return {number_in<uint64_t>(json, "proven"), number_in<uint64_t>(json, "instrumented"),
          number_in<uint64_t>(json, "unchecked"), number_in<uint64_t>(json, "refused")};
}

CheckOff take_check_off(Json& json) { return {take_text(json, "id"), take_text(json, "reason")}; }

SuppressionUse take_suppression_use(Json& json) {
  return {take_text(json, "file"), number_in<uint32_t>(json, "line"), take_text(json, "reason"),
          number_in<uint64_t>(json, "hits")};
}

SummaryRecord take_summary(Json& json) {
  SummaryRecord summary{.calls = number_in<uint64_t>(json, "calls"),
                        .errors = number_in<uint64_t>(json, "errors"),
                        .warnings = number_in<uint64_t>(json, "warnings"),
                        .notes = number_in<uint64_t>(json, "notes"),
                        .suppressed = number_in<uint64_t>(json, "suppressed"),
                        .not_checked = number_in<uint64_t>(json, "not_checked"),
                        .launches = launches_in(member(json, "launches")),
                        .off = take_list(json, "off", take_check_off),
                        .suppressions = take_list(json, "suppressions", take_suppression_use)};
  if (Json& kernels = member(json, "kernels"); kernels.is_object()) {
    for (const auto& kernel : kernels.items()) summary.kernels[kernel.key()] = launches_in(kernel.value());
  }
  return summary;
}

RecordOrigin take_origin(Json& json) {
  RecordOrigin origin{take_text(json, "run"), number_in<int>(json, "pid"), take_text(json, "host")};
  if (member(json, "rank").is_number_integer()) origin.rank = number_in<int>(json, "rank");
  return origin;
}

}  // namespace

ParsedLine parse_line(std::string_view line) {
  if (const std::optional<LineFault> fault = fault_in_shape(line)) return {.record = *fault};
  if (!line.starts_with('{')) return {.record = LineFault::foreign};
  Json json = Json::parse(line, nullptr, false);
  if (json.is_discarded()) return {.record = LineFault::damaged};
  const std::string type = take_text(json, "type");
  if (type.empty() || !json.contains("run")) return {.record = LineFault::foreign};

  ParsedLine parsed{take_origin(json)};
  if (type == "finding") {
    parsed.record = take_finding(json);
    if (std::get<FindingRecord>(parsed.record).id.empty()) parsed.record = LineFault::damaged;
  } else if (type == "repeat") {
    parsed.record = RepeatRecord{take_text(json, "key"), number_in<uint64_t>(json, "count")};
  } else if (type == "start") {
    parsed.record = take_start(json);
  } else if (type == "summary") {
    parsed.record = take_summary(json);
  } else if (type == "device") {
    parsed.record = DeviceRecord{take_text(json, "name"), take_text(json, "platform"), take_text(json, "version"),
                                 take_text(json, "driver")};
  }
  return parsed;
}

}  // namespace clvet::cli
