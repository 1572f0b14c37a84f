#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/formats/formats.hpp"
#include "cli/log/identity.hpp"
#include "common/base/json_writer.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/stack_view.hpp"

namespace clvet::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRootName = "SRCROOT";

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const unsigned char byte : path) {
    const bool is_plain =
        (byte < 0x80 && isalnum(byte) != 0) || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// Source that was passed as a string has a name such as "<source of program #1>".
bool is_real_file(std::string_view name) { return !name.empty() && !name.starts_with('<'); }

/// In a SARIF message string, a single brace opens or closes a placeholder.
std::string with_doubled_braces(std::string_view text) {
  std::string doubled;
  for (const char letter : text) doubled.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return doubled;
}

bool has_stack(const RelatedRecord& step) { return !step.stack.empty(); }

std::string full_message(const FindingRecord& finding) {
  std::string text = finding.message.empty() ? finding.id : finding.message;
  if (finding.kernel && finding.kernel->at.line > 0) {
    const KernelLine& at = finding.kernel->at;
    text += fmt::format("\n{}:{}: {}", at.file, at.line, trimmed(at.text));
  }
  for (const std::string& detail : finding.details) text += '\n' + detail;
  if (finding.launch) {
    for (const std::string& line : launch_lines(*finding.launch)) text += '\n' + line;
  }
  return finding.help.empty() ? text : text + "\nhelp: " + finding.help;
}

class SarifWriter {
 public:
  SarifWriter(const Report& report, fs::path root) : report_(report), root_(std::move(root)) {}

  std::string document() {
    json_.object([&] {
      json_.field("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
      json_.field("version", "2.1.0");
      write_list_of_one("runs", [&] { write_run(); });
    });
    return json_.finish();
  }

 private:
  void write_list_of_one(std::string_view name, const auto& write_fields) {
    json_.key(name).array([&] { json_.object(write_fields); });
  }

  void write_text(std::string_view name, std::string_view text) {
    json_.key(name).object([&] { json_.field("text", with_doubled_braces(text)); });
  }

  void write_run() {
    json_.key("tool").object([&] { json_.key("driver").object([&] { write_driver(); }); });
    json_.key("originalUriBaseIds").object([&] {
      json_.key(kRootName).object([&] { json_.field("uri", "file://" + percent_encoded((root_ / "").string())); });
    });
    write_list_of_one("invocations", [&] { write_invocation(); });
    json_.key("results").objects(report_.log.findings, [&](const MergedFinding& finding) { write_result(finding); });
  }

  void write_driver() {
    json_.field("name", "clvet");
    json_.field("version", CLVET_VERSION);
    json_.key("rules").array([&] {
      for (const MergedFinding& finding : report_.log.findings) {
        const bool is_new = rule_indices_.try_emplace(finding.record.id, rule_indices_.size()).second;
        if (is_new) json_.object([&] { write_rule(finding.record.id); });
      }
    });
  }

  void write_rule(const std::string& id) {
    json_.field("id", id);
    const CheckInfo* check = find_check(id);
    if (check == nullptr) return;
    write_text("shortDescription", check->summary);
    write_text("fullDescription", check->summary);
    json_.key("help").object([&] {
      json_.field("text", with_doubled_braces(check->explanation));
      json_.field("markdown", with_doubled_braces(check->explanation));
    });
    json_.key("defaultConfiguration").object([&] { json_.field("level", name_of(check->severity)); });
  }

  void write_invocation() {
    json_.field("executionSuccessful", report_.log.records > 0);
    json_.key("toolExecutionNotifications").array([&] {
      for (const std::string& problem : report_.log.problems) write_notification("warning", problem);
      for (const UncheckedLaunches& unchecked : report_.summary.unchecked) {
        write_notification("warning", headline_of(unchecked) + "\nhelp: " + unchecked.advice);
      }
      for (const Review& review : report_.reviews) write_notification("error", headline_of(review));
    });
  }

  void write_notification(std::string_view level, std::string_view message) {
    json_.object([&] {
      json_.field("level", level);
      write_text("message", message);
    });
  }

  /// Returns an empty path for a file outside the root.
  fs::path below_root(const std::string& file) const {
    const fs::path relative = (root_ / file).lexically_normal().lexically_relative(root_);
    return relative.empty() || *relative.begin() == ".." ? fs::path() : relative;
  }

  void write_location(const std::string& file, uint32_t line, uint32_t column = 0) {
    json_.key("physicalLocation").object([&] {
      json_.key("artifactLocation").object([&] {
        if (const fs::path relative = below_root(file); !relative.empty()) {
          json_.field("uri", percent_encoded(relative.string()));
          json_.field("uriBaseId", kRootName);
        } else {
          json_.field("uri", "file://" + percent_encoded((root_ / file).lexically_normal().string()));
        }
      });
      if (line == 0) return;
      json_.key("region").object([&] {
        json_.field("startLine", line);
        if (column > 0) json_.field("startColumn", column);
      });
    });
  }

  void write_location(const Frame& frame) {
    if (is_real_file(frame.file)) {
      write_location(frame.file, frame.line);
    } else if (!frame.module.empty()) {
      write_location(frame.module, 0);
    }
    if (frame.function.empty()) return;
    write_list_of_one("logicalLocations", [&] {
      json_.field("name", frame.function);
      json_.field("kind", "function");
    });
  }

  /// Returns the innermost frame in the project's own sources, or else in any source. The stack must not be empty.
  const Frame& best_frame(const std::vector<Frame>& stack) const {
    const std::vector<const Frame*> frames = own_frames(stack);
    const auto best = std::ranges::find_if(frames, [&](const Frame* frame) {
      return is_real_file(frame->file) && !below_root(frame->file).empty() && !is_wrapper(*frame);
    });
    const Frame* frame = best == frames.end() ? frames.front() : *best;
    return *frame;
  }

  void write_main_location(const FindingRecord& finding) {
    const auto related = std::ranges::find_if(finding.related, has_stack);
    if (finding.kernel && is_real_file(finding.kernel->at.file)) {
      const KernelLine& at = finding.kernel->at;
      write_location(at.file, at.line, at.file_column != 0 ? at.file_column : at.column);
    } else if (!finding.stack.empty()) {
      write_location(best_frame(finding.stack));
    } else if (related != finding.related.end()) {
      write_location(best_frame(related->stack));
    } else {
      const std::vector<Process>& processes = report_.log.processes;
      const bool has_program = !processes.empty() && !processes.front().start.argv.empty();
      write_location(has_program ? processes.front().start.argv.front() : "unknown", 0);
    }
  }

  void write_stack(const FindingRecord& finding) {
    write_text("message", finding.call.empty() ? "stack" : finding.call);
    json_.key("frames").objects(
        finding.stack, [&](const Frame& frame) { json_.key("location").object([&] { write_location(frame); }); });
  }

  void write_related_locations(const FindingRecord& finding) {
    size_t number = 0;
    for (const RelatedRecord& step : finding.related) {
      if (!has_stack(step)) continue;
      json_.object([&] {
        write_location(best_frame(step.stack));
        json_.field("id", ++number);
        write_text("message", step.call.empty() ? step.label : fmt::format("{} ({})", step.label, step.call));
      });
    }
  }

  void write_result(const MergedFinding& merged) {
    const FindingRecord& finding = merged.record;
    json_.field("ruleId", finding.id);
    json_.field("ruleIndex", rule_indices_.at(finding.id));
    json_.field("level", name_of(finding.severity));
    write_text("message", full_message(finding));
    json_.field("occurrenceCount", merged.count);
    write_list_of_one("locations", [&] { write_main_location(finding); });
    json_.key("partialFingerprints").object([&] { json_.field("clvet/v1", merged.fingerprint); });
    if (report_.known) json_.field("baselineState", "new");
    if (!finding.stack.empty()) write_list_of_one("stacks", [&] { write_stack(finding); });
    if (std::ranges::any_of(finding.related, has_stack)) {
      json_.key("relatedLocations").array([&] { write_related_locations(finding); });
    }
  }

  const Report& report_;
  fs::path root_;
  JsonWriter json_{JsonWriter::Layout::indented, JsonWriter::Charset::ascii};
  std::map<std::string, size_t> rule_indices_;
};

}  // namespace

std::string as_sarif(const Report& report, const fs::path& source_root) {
  return SarifWriter(report, source_root).document();
}

}  // namespace clvet::cli
