#include <initializer_list>

#include "cli/formats/formats.hpp"
#include "common/base/json_writer.hpp"

namespace clvet::cli {
namespace {

class JsonReport {
 public:
  std::string write(const Report& report) {
    json_.object([&] {
      json_.field("format", kLogFormat);
      json_.field("version", CLVET_VERSION);
      json_.key("summary").object([&] {
        write_as_in_log(report.summary);
        if (report.known) json_.field("in_baseline", *report.known);
      });
      json_.field("problems", report.log.problems);
      write_list("devices", report.log.devices);
      write_list("processes", report.log.processes);
      write_list("unfinished", report.reviews);
      if (!report.object.empty()) write_list("history", report.history);
      write_list("findings", report.log.findings);
    });
    return json_.finish();
  }

 private:
  template <class Item>
  void write_list(std::string_view name, const std::vector<Item>& items) {
    json_.key(name).objects(items, [this](const Item& item) { write_fields(item); });
  }

  /// The report has the log's own fields, so that one reader serves both.
  void write_as_in_log(const auto& record, std::initializer_list<std::string_view> left_out = {}) {
    write_log_fields(json_, record, left_out);
  }

  void write_fields(const DeviceRecord& device) { write_as_in_log(device); }

  void write_fields(const RecordOrigin& origin) {
    json_.field("run", origin.run);
    json_.field("pid", origin.pid);
    json_.field("host", origin.host);
    if (origin.rank) json_.field("rank", *origin.rank);
  }

  void write_fields(const MergedFinding& finding) {
    write_as_in_log(finding.record, {"key", "region", "follows"});
    json_.field("fingerprint", finding.fingerprint);
    json_.field("keys", finding.keys);
    json_.field("count", finding.count);
    json_.field("rendered", render_text(finding.record, false));
    if (!finding.folded_under.empty()) {
      json_.field("follows", finding.folded_under);
      json_.field("folded", render_follow_on(finding.record, false));
    }
    json_.field("regions", finding.regions);
    json_.field("process_count", finding.process_count);
    write_list("processes", finding.origins);
  }

  void write_fields(const Process& process) {
    write_fields(process.origin);
    write_as_in_log(process.start, {"format", "version"});
    json_.field("log", process.log);
    json_.field("finished", process.finished);
  }

  void write_fields(const RecordedCall& call) {
    json_.field("sequence", call.sequence);
    json_.field("thread", call.thread);
    json_.field("time", call.entered);
    json_.field("name", call.name);
    json_.key("arguments").object([&] {
      for (const RecordedArgument& argument : call.arguments) json_.field(argument.name, argument.value);
    });
    json_.field("result", call.result);
    json_.field("in_progress", call.in_progress());
    json_.field("site", site_of(call.stack));
  }

  void write_fields(const RecordedCommand& command) {
    json_.field("call", command.call);
    json_.field("queue", command.queue);
    json_.field("kernel", command.kernel);
    json_.field("site", site_of(command.stack));
    json_.field("progress", name_of(command.progress));
    if (command.running_for != 0) json_.field("running_for", command.running_for);
  }

  void write_fields(const RecordedObject& object) {
    json_.field("object", object.label);
    json_.field("size", object.size);
    json_.field("call", object.call);
    json_.field("site", site_of(object.stack));
  }

  void write_fields(const RecordedMapping& mapping) {
    json_.field("object", mapping.object);
    json_.field("size", mapping.size);
    json_.field("flags", mapping.flags);
    json_.field("site", site_of(mapping.stack));
  }

  void write_fields(const Suspect& suspect) {
    json_.field("fingerprint", suspect.fingerprint);
    json_.field("reason", suspect.reason);
  }

  void write_fields(const Review& review) {
    write_fields(review.process.origin);
    json_.field("ending", review.ending);
    if (review.recording.signal) json_.field("signal", review.recording.signal->number);
    write_list("suspects", review.suspects);
    write_list("in_flight", review.recording.in_flight);
    write_list("calls", review.recording.calls);
    write_list("objects", review.recording.objects);
    write_list("mappings", review.recording.mappings);
  }

  void write_fields(const Table& table) {
    json_.field("title", table.title);
    json_.field("rows", table.rows);
  }

  JsonWriter json_{JsonWriter::Layout::indented, JsonWriter::Charset::ascii};
};

}  // namespace

std::string as_json(const Report& report) { return JsonReport().write(report); }

}  // namespace clvet::cli
