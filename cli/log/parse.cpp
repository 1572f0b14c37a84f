#include "cli/log/parse.hpp"

namespace clvet::cli {
namespace {

using Kind = JsonValue::Kind;

template <class Item>
std::vector<Item> list_from(const JsonValue& list, Item (*item_from)(const JsonValue&)) {
  std::vector<Item> items;
  for (const JsonValue& item : list) items.push_back(item_from(item));
  return items;
}

std::string text_from(const JsonValue& json) { return json.text(); }

Frame frame_from(const JsonValue& json) {
  return {json["function"].text(), json["file"].text(), json["line"].number<uint32_t>(), json["module"].text(),
          json["offset"].number<uint64_t>()};
}

RelatedRecord related_from(const JsonValue& json) {
  return {json["label"].text(), json["call"].text(), list_from(json["stack"], frame_from)};
}

KernelLine kernel_line_from(const JsonValue& json) {
  return {.file = json["file"].text(),
          .line = json["line"].number<uint32_t>(),
          .column = json["column"].number<uint32_t>(),
          .length = json["length"].number<uint32_t>(),
          .text = json["text"].text(),
          .label = json["label"].text()};
}

FindingRecord finding_from(const JsonValue& json) {
  FindingRecord finding{.key = json["key"].text(),
                        .id = json["id"].text(),
                        .severity = parse_severity(json["severity"].spelling).value_or(Severity::error),
                        .message = json["message"].text(),
                        .details = list_from(json["details"], text_from),
                        .help = json["help"].text(),
                        .call = json["call"].text(),
                        .stack = list_from(json["stack"], frame_from),
                        .related = list_from(json["related"], related_from),
                        .objects = list_from(json["objects"], text_from),
                        .region = json["region"].text()};
  if (const JsonValue& kernel = json["kernel"]; kernel.kind == Kind::object) {
    finding.kernel = {kernel["name"].text(), kernel_line_from(kernel), kernel["evidence"].text(),
                      list_from(kernel["also"], kernel_line_from)};
  }
  if (const JsonValue& extent = json["extent"]; extent.kind == Kind::object) {
    finding.extent = {extent["object"].text(), extent["size"].number<uint64_t>(), extent["begin"].number<int64_t>(),
                      extent["end"].number<int64_t>()};
  }
  return finding;
}

VersionedStart start_from(const JsonValue& json) {
  return {{.argv = list_from(json["argv"], text_from),
           .mode = parse_mode(json["mode"].spelling).value_or(Mode::standard),
           .via = list_from(json["via"], text_from),
           .cwd = json["cwd"].text(),
           .time = json["time"].text(),
           .recorder = json["recorder"].text()},
          json["format"].number<uint64_t>()};
}

LaunchCounts launches_from(const JsonValue& json) {
  return {json["proven"].number<uint64_t>(), json["instrumented"].number<uint64_t>(),
          json["unchecked"].number<uint64_t>(), json["refused"].number<uint64_t>()};
}

CheckOff check_off_from(const JsonValue& json) { return {json["id"].text(), json["reason"].text()}; }

SuppressionUse suppression_use_from(const JsonValue& json) {
  return {json["file"].text(), json["line"].number<uint32_t>(), json["reason"].text(), json["hits"].number<uint64_t>()};
}

SummaryRecord summary_from(const JsonValue& json) {
  SummaryRecord summary{.calls = json["calls"].number<uint64_t>(),
                        .errors = json["errors"].number<uint64_t>(),
                        .warnings = json["warnings"].number<uint64_t>(),
                        .notes = json["notes"].number<uint64_t>(),
                        .suppressed = json["suppressed"].number<uint64_t>(),
                        .not_checked = json["not_checked"].number<uint64_t>(),
                        .launches = launches_from(json["launches"]),
                        .off = list_from(json["off"], check_off_from),
                        .suppressions = list_from(json["suppressions"], suppression_use_from)};
  for (const JsonValue& kernel : json["kernels"]) summary.kernels[std::string(kernel.name)] = launches_from(kernel);
  return summary;
}

RecordedArgument argument_from(const JsonValue& json) { return {std::string(json.name), json.text()}; }

RecordedCall call_from(const JsonValue& json) {
  const auto entered = json["time"].number<uint64_t>();
  return {.sequence = json["sequence"].number<uint64_t>(),
          .thread = json["thread"].number<uint32_t>(),
          .entered = entered,
          .left = entered + json["duration"].number<uint64_t>(),
          .name = json["name"].text(),
          .arguments = list_from(json["arguments"], argument_from),
          .result = json["result"].text(),
          .failed = json["failed"].spelling == "true",
          .objects = list_from(json["objects"], text_from),
          .queue = json["queue"].text(),
          .kernel = json["kernel"].text()};
}

RecordOrigin origin_from(const JsonValue& json) {
  RecordOrigin origin{json["run"].text(), json["pid"].number<int>(), json["host"].text()};
  if (const JsonValue& rank = json["rank"]; rank.kind == Kind::number) origin.rank = rank.number<int>();
  return origin;
}

ParsedLine::Record record_from(const JsonValue& json) {
  const std::string_view type = json["type"].spelling;
  if (type.empty() || json["run"].kind != Kind::string) return LineFault::foreign;
  if (type == "finding" && json["id"].spelling.empty()) return LineFault::damaged;
  if (type == "finding") return finding_from(json);
  if (type == "repeat") return RepeatRecord{json["key"].text(), json["count"].number<uint64_t>()};
  if (type == "call") return call_from(json);
  if (type == "start") return start_from(json);
  if (type == "summary") return summary_from(json);
  if (type == "exit") return ExitRecord{json["status"].number<int>(), json["signal"].number<int>()};
  if (type == "device")
    return DeviceRecord{json["name"].text(), json["platform"].text(), json["version"].text(), json["driver"].text()};
  return OtherRecord{};
}

}  // namespace

ParsedLine LineParser::parse(std::string_view line) {
  switch (json_.parse(line)) {
    case JsonLine::Outcome::parsed:
      return {origin_from(json_.root()), record_from(json_.root())};
    case JsonLine::Outcome::too_deep:
      return {.record = LineFault::too_deep};
    case JsonLine::Outcome::too_many_values:
      return {.record = LineFault::too_large};
    default:
      return {.record = line.starts_with('{') ? LineFault::damaged : LineFault::foreign};
  }
}

}  // namespace clvet::cli
