#include "common/formats/log_format.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"

namespace clvet {
namespace {

using Json = nlohmann::ordered_json;

// Readers refuse lines over 16 MiB, and a build log or a generated source line can be longer than that.
constexpr size_t kLongestText = 256 << 10;

Json begin_record(std::string_view type, const RecordOrigin& origin) {
  Json record;
  record["type"] = type;
  record["run"] = origin.run;
  record["pid"] = origin.pid;
  if (!origin.host.empty()) record["host"] = origin.host;
  if (origin.rank) record["rank"] = *origin.rank;
  return record;
}

std::string line_of(const Json& record) { return record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

void put_text(Json& object, const char* name, const std::string& text) {
  if (!text.empty()) object[name] = clipped(text, kLongestText);
}

void put_number(Json& object, const char* name, uint64_t number) {
  if (number != 0) object[name] = number;
}

Json json_of(const std::string& text) { return clipped(text, kLongestText); }

Json json_of(const Frame& frame) {
  Json json = Json::object();
  put_text(json, "function", frame.function);
  put_text(json, "file", frame.file);
  put_number(json, "line", frame.line);
  put_text(json, "module", frame.module);
  put_number(json, "offset", frame.offset);
  return json;
}

Json json_of(const KernelLine& at) {
  Json json = Json::object();
  put_text(json, "file", at.file);
  put_number(json, "line", at.line);
  put_number(json, "column", at.column);
  put_number(json, "length", at.length);
  put_text(json, "text", at.text);
  put_text(json, "label", at.label);
  return json;
}

Json json_of(const CheckOff& off) { return {{"id", off.id}, {"reason", off.reason}}; }

Json json_of(const SuppressionUse& use) {
  return {{"file", use.file}, {"line", use.line}, {"reason", use.reason}, {"hits", use.hits}};
}

Json json_of(const RelatedRecord& step);

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const RelatedRecord& step) {
  return {{"label", step.label}, {"call", step.call}, {"stack", json_of(step.stack)}};
}

Json json_of(const KernelRecord& kernel) {
  Json json;
  json["name"] = json_of(kernel.name);
  json.update(json_of(kernel.at));
  put_text(json, "evidence", kernel.evidence);
  if (!kernel.also.empty()) json["also"] = json_of(kernel.also);
  return json;
}

Json json_of(const Extent& extent) {
  return {{"object", extent.object}, {"size", extent.size}, {"begin", extent.begin}, {"end", extent.end}};
}

Json json_of(const LaunchCounts& launches) {
  return {{"total", launches.total()},
          {"proven", launches.proven},
          {"instrumented", launches.instrumented},
          {"unchecked", launches.unchecked},
          {"refused", launches.refused}};
}

}  // namespace

std::string current_time() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  tm utc{};
  gmtime_r(&now.tv_sec, &utc);
  std::array<char, 32> seconds{};
  strftime(seconds.data(), seconds.size(), "%Y-%m-%dT%H:%M:%S", &utc);
  return fmt::format("{}.{:03}Z", seconds.data(), now.tv_nsec / 1'000'000);
}

std::string to_log_line(const RecordOrigin& origin, const StartRecord& start) {
  Json record = begin_record("start", origin);
  record["format"] = kLogFormat;
  record["version"] = CLVET_VERSION;
  record["argv"] = json_of(start.argv);
  record["mode"] = name_of(start.mode);
  record["via"] = json_of(start.via);
  put_text(record, "cwd", start.cwd);
  put_text(record, "time", start.time);
  put_text(record, "recorder", start.recorder);
  return line_of(record);
}

std::string to_log_line(const RecordOrigin& origin, const FindingRecord& finding) {
  Json record = begin_record("finding", origin);
  record["key"] = finding.key;
  record["id"] = finding.id;
  record["severity"] = name_of(finding.severity);
  record["message"] = json_of(finding.message);
  record["details"] = json_of(finding.details);
  put_text(record, "help", finding.help);
  record["call"] = finding.call;
  record["stack"] = json_of(finding.stack);
  if (finding.kernel) record["kernel"] = json_of(*finding.kernel);
  record["related"] = json_of(finding.related);
  if (finding.extent) record["extent"] = json_of(*finding.extent);
  if (!finding.objects.empty()) record["objects"] = json_of(finding.objects);
  put_text(record, "region", finding.region);
  return line_of(record);
}

std::string to_log_line(const RecordOrigin& origin, const RepeatRecord& repeat) {
  Json record = begin_record("repeat", origin);
  record["key"] = repeat.key;
  record["count"] = repeat.count;
  return line_of(record);
}

std::string to_log_line(const RecordOrigin& origin, const DeviceRecord& device) {
  Json record = begin_record("device", origin);
  record["name"] = device.name;
  record["platform"] = device.platform;
  record["version"] = device.version;
  record["driver"] = device.driver;
  return line_of(record);
}

std::string to_log_line(const RecordOrigin& origin, const SummaryRecord& summary) {
  Json record = begin_record("summary", origin);
  record["calls"] = summary.calls;
  record["errors"] = summary.errors;
  record["warnings"] = summary.warnings;
  record["notes"] = summary.notes;
  record["suppressed"] = summary.suppressed;
  record["not_checked"] = summary.not_checked;
  record["launches"] = json_of(summary.launches);
  Json& kernels = record["kernels"] = Json::object();
  for (const auto& [name, launches] : summary.kernels) kernels[name] = json_of(launches);
  record["off"] = json_of(summary.off);
  if (!summary.suppressions.empty()) record["suppressions"] = json_of(summary.suppressions);
  return line_of(record);
}

}  // namespace clvet
