#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/formats/formats.hpp"
#include "cli/formats/json_text.hpp"
#include "cli/log/identity.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"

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

OrderedJson sarif_message(const std::string& text) { return {{"text", text}}; }

/// Source that was passed as a string has a name such as "<source of program #1>".
bool is_real_file(std::string_view name) { return !name.empty() && !name.starts_with('<'); }

OrderedJson rule_for(const FindingRecord& finding) {
  OrderedJson rule{{"id", finding.id}};
  const CheckInfo* check = find_check(finding.id);
  if (check == nullptr) return rule;
  rule["shortDescription"] = sarif_message(std::string(check->summary));
  rule["fullDescription"] = rule["shortDescription"];
  rule["help"] = {{"text", check->explanation}, {"markdown", check->explanation}};
  rule["defaultConfiguration"] = {{"level", name_of(check->severity)}};
  return rule;
}

std::string full_message(const FindingRecord& finding) {
  std::string text = finding.message.empty() ? finding.id : finding.message;
  if (finding.kernel && finding.kernel->at.line > 0) {
    const KernelLine& at = finding.kernel->at;
    text += fmt::format("\n{}:{}: {}", at.file, at.line, trimmed(at.text));
  }
  for (const std::string& detail : finding.details) text += '\n' + detail;
  return finding.help.empty() ? text : text + "\nhelp: " + finding.help;
}

class SarifWriter {
 public:
  SarifWriter(const Report& report, fs::path root) : report_(report), root_(std::move(root)) {}

  OrderedJson document() {
    OrderedJson results = OrderedJson::array();
    for (const MergedFinding& finding : report_.log.findings) results.push_back(result_for(finding));
    OrderedJson run;
    run["tool"]["driver"] = {{"name", "clvet"}, {"version", CLVET_VERSION}, {"rules", rules_}};
    run["originalUriBaseIds"][kRootName]["uri"] = "file://" + percent_encoded((root_ / "").string());
    run["invocations"] = OrderedJson::array({invocation()});
    run["results"] = std::move(results);
    OrderedJson document{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
    document["runs"].push_back(std::move(run));
    return document;
  }

 private:
  OrderedJson invocation() const {
    OrderedJson notices = OrderedJson::array();
    for (const std::string& problem : report_.log.problems) {
      notices.push_back({{"level", "warning"}, {"message", sarif_message(problem)}});
    }
    for (const Review& review : report_.reviews)
      notices.push_back({{"level", "error"}, {"message", sarif_message(headline_of(review))}});
    return {{"executionSuccessful", report_.log.records > 0}, {"toolExecutionNotifications", notices}};
  }

  /// Empty for a file outside the root.
  fs::path below_root(const std::string& file) const {
    const fs::path relative = (root_ / file).lexically_normal().lexically_relative(root_);
    return relative.empty() || *relative.begin() == ".." ? fs::path() : relative;
  }

  OrderedJson location_in(const std::string& file, uint32_t line) const {
    OrderedJson physical;
    if (const fs::path relative = below_root(file); !relative.empty()) {
      physical["artifactLocation"] = {{"uri", percent_encoded(relative.string())}, {"uriBaseId", kRootName}};
    } else {
      physical["artifactLocation"]["uri"] = "file://" + percent_encoded((root_ / file).lexically_normal().string());
    }
    if (line > 0) physical["region"]["startLine"] = line;
    return {{"physicalLocation", physical}};
  }

  OrderedJson location_of(const Frame& frame) const {
    const std::string& file = is_real_file(frame.file) ? frame.file : frame.module;
    OrderedJson location =
        file.empty() ? OrderedJson::object() : location_in(file, is_real_file(frame.file) ? frame.line : 0);
    if (!frame.function.empty())
      location["logicalLocations"].push_back({{"name", frame.function}, {"kind", "function"}});
    return location;
  }

  /// The innermost frame in the project's own sources, or else in any source. The stack must not be empty.
  const Frame& best_frame(const std::vector<Frame>& stack) const {
    const std::vector<const Frame*> frames = own_frames(stack);
    const auto best = std::ranges::find_if(
        frames, [&](const Frame* frame) { return is_real_file(frame->file) && !below_root(frame->file).empty(); });
    const Frame* frame = best == frames.end() ? frames.front() : *best;
    return *frame;
  }

  OrderedJson main_location(const FindingRecord& finding) const {
    if (finding.kernel && is_real_file(finding.kernel->at.file))
      return location_in(finding.kernel->at.file, finding.kernel->at.line);
    if (!finding.stack.empty()) return location_of(best_frame(finding.stack));
    for (const RelatedRecord& step : finding.related) {
      if (!step.stack.empty()) return location_of(best_frame(step.stack));
    }
    const std::vector<Process>& processes = report_.log.processes;
    const bool has_program = !processes.empty() && !processes.front().start.argv.empty();
    return location_in(has_program ? processes.front().start.argv.front() : "unknown", 0);
  }

  void add_trail(OrderedJson& result, const FindingRecord& finding) const {
    if (!finding.stack.empty()) {
      OrderedJson stack{{"message", sarif_message(finding.call.empty() ? "stack" : finding.call)}};
      for (const Frame& frame : finding.stack) stack["frames"].push_back({{"location", location_of(frame)}});
      result["stacks"].push_back(std::move(stack));
    }
    size_t number = 0;
    for (const RelatedRecord& step : finding.related) {
      if (step.stack.empty()) continue;
      OrderedJson location = location_of(best_frame(step.stack));
      location["id"] = ++number;
      location["message"] =
          sarif_message(step.call.empty() ? step.label : fmt::format("{} ({})", step.label, step.call));
      result["relatedLocations"].push_back(std::move(location));
    }
  }

  OrderedJson result_for(const MergedFinding& merged) {
    const FindingRecord& finding = merged.record;
    const auto [rule, is_new] = rule_indices_.try_emplace(finding.id, rules_.size());
    if (is_new) rules_.push_back(rule_for(finding));
    OrderedJson result{{"ruleId", finding.id},
                       {"ruleIndex", rule->second},
                       {"level", name_of(finding.severity)},
                       {"message", sarif_message(full_message(finding))},
                       {"occurrenceCount", merged.count}};
    result["locations"].push_back(main_location(finding));
    result["partialFingerprints"]["clvet/v1"] = merged.fingerprint;
    if (report_.known) result["baselineState"] = "new";
    add_trail(result, finding);
    return result;
  }

  const Report& report_;
  fs::path root_;
  OrderedJson rules_ = OrderedJson::array();
  std::map<std::string, size_t> rule_indices_;
};

}  // namespace

std::string as_sarif(const Report& report, const fs::path& source_root) {
  return json_text(SarifWriter(report, source_root).document());
}

}  // namespace clvet::cli
