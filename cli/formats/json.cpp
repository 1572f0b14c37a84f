#include "cli/formats/formats.hpp"
#include "cli/formats/json_text.hpp"

namespace clvet::cli {
namespace {

/// The report has the log's own fields, so that one reader serves both.
template <class Record>
OrderedJson fields_in_log(const Record& record) {
  OrderedJson json = OrderedJson::parse(to_log_line({}, record));
  for (const char* field : {"type", "run", "pid", "key", "format", "version", "region"}) json.erase(field);
  return json;
}

OrderedJson origin_json(const RecordOrigin& origin) {
  OrderedJson json{{"run", origin.run}, {"pid", origin.pid}, {"host", origin.host}};
  if (origin.rank) json["rank"] = *origin.rank;
  return json;
}

OrderedJson finding_json(const MergedFinding& finding) {
  OrderedJson json = fields_in_log(finding.record);
  json["fingerprint"] = finding.fingerprint;
  json["count"] = finding.count;
  json["rendered"] = render_text(finding.record, false);
  json["regions"] = finding.regions;
  json["process_count"] = finding.process_count;
  OrderedJson& processes = json["processes"] = OrderedJson::array();
  for (const RecordOrigin& origin : finding.origins) processes.push_back(origin_json(origin));
  return json;
}

OrderedJson process_json(const Process& process) {
  OrderedJson json = origin_json(process.origin);
  json.update(fields_in_log(process.start));
  json["log"] = process.log;
  json["finished"] = process.finished;
  return json;
}

template <class Item>
OrderedJson json_list(const std::vector<Item>& items, OrderedJson (*json_of)(const Item&)) {
  OrderedJson list = OrderedJson::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

OrderedJson call_json(const RecordedCall& call) {
  OrderedJson json{{"sequence", call.sequence},
                   {"thread", call.thread},
                   {"time", call.entered},
                   {"name", call.name},
                   {"arguments", OrderedJson::object()},
                   {"result", call.result},
                   {"in_progress", call.in_progress()},
                   {"site", site_of(call.stack)}};
  for (const RecordedArgument& argument : call.arguments) json["arguments"][argument.name] = argument.value;
  return json;
}

OrderedJson command_json(const RecordedCommand& command) {
  return {
      {"call", command.call}, {"queue", command.queue}, {"kernel", command.kernel}, {"site", site_of(command.stack)}};
}

OrderedJson object_json(const RecordedObject& object) {
  return {{"object", object.label}, {"size", object.size}, {"call", object.call}, {"site", site_of(object.stack)}};
}

OrderedJson mapping_json(const RecordedMapping& mapping) {
  return {
      {"object", mapping.object}, {"size", mapping.size}, {"flags", mapping.flags}, {"site", site_of(mapping.stack)}};
}

OrderedJson suspect_json(const Suspect& suspect) {
  return {{"fingerprint", suspect.fingerprint}, {"reason", suspect.reason}};
}

OrderedJson review_json(const Review& review) {
  OrderedJson json = origin_json(review.process.origin);
  json["ending"] = review.ending;
  if (review.recording.signal) json["signal"] = review.recording.signal->number;
  json["suspects"] = json_list(review.suspects, suspect_json);
  json["in_flight"] = json_list(review.recording.in_flight, command_json);
  json["calls"] = json_list(review.recording.calls, call_json);
  json["objects"] = json_list(review.recording.objects, object_json);
  json["mappings"] = json_list(review.recording.mappings, mapping_json);
  return json;
}

OrderedJson table_json(const Table& table) { return {{"title", table.title}, {"rows", table.rows}}; }

}  // namespace

std::string as_json(const Report& report) {
  OrderedJson json{{"format", kLogFormat}, {"version", CLVET_VERSION}, {"summary", fields_in_log(report.summary)}};
  if (report.known) json["summary"]["in_baseline"] = *report.known;
  json["problems"] = report.log.problems;
  json["devices"] = json_list(report.log.devices, fields_in_log<DeviceRecord>);
  json["processes"] = json_list(report.log.processes, process_json);
  json["unfinished"] = json_list(report.reviews, review_json);
  if (!report.object.empty()) json["history"] = json_list(report.history, table_json);
  json["findings"] = json_list(report.log.findings, finding_json);
  return json_text(json);
}

}  // namespace clvet::cli
