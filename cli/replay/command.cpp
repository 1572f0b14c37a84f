#include "cli/replay/command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "cli/replay/device_run.hpp"
#include "cli/replay/export.hpp"
#include "cli/replay/sources.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/paths.hpp"
#include "common/stored/capture.hpp"

namespace clvet::cli {
namespace {

stored::Capture read_capture(const std::string& path) {
  try {
    return stored::parse_capture(stored::read_stored_file(path, stored::kCaptureFormat));
  } catch (const stored::Unreadable& error) {
    throw Misuse(fmt::format("cannot read {}: {}", path, error.what()));
  }
}

stored::Contents contents_of(const stored::Capture& capture, const stored::Block& block, std::string bytes) {
  stored::Contents contents{.type = block.type, .first = block.first};
  if (const stored::CapturedObject& object = capture.object(block.object); object.extent.size() == 3) {
    contents.width = object.extent[0];
    contents.height = object.extent[1];
  }
  stored::summarize(bytes, {.takes_unordered_digest = capture.launch.has_atomics}, contents);
  return contents;
}

/// Returns true if the finding is in the run's log, by which the parent sets the exit status.
bool log_difference(const FindingRecord& finding) {
  const RecordOrigin origin = origin_of_this_process(environment_value(kRunVariable));
  const File log(std::fopen(expand_log_path(environment_value("CLVET_LOG"), origin).c_str(), "ae"));
  const bool is_logged = log && write_all(fileno(log.get()), to_log_line(origin, finding));
  return is_logged && !environment_value(kSupervisedVariable).empty();
}

/// Returns the exit status.
int compare_outputs(const stored::Capture& capture, Replayed replayed, double tolerance) {
  const stored::CapturedLaunch& launch = capture.launch;
  const std::string what = fmt::format("launch {} of kernel '{}'", launch.number, launch.kernel);
  auto output = replayed.outputs.begin();
  for (const stored::Block& block : capture.blocks) {
    if (!block.is_output) continue;
    const stored::Contents captured = contents_of(capture, block, block.bytes);
    const stored::Contents now = contents_of(capture, block, std::move(*output++));
    const Comparison comparison = compare(captured, now, {tolerance});
    const std::string& name = launch.arguments[block.argument].name;
    if (comparison.outcome == Comparison::Outcome::reordered) {
      say(fmt::format("note: '{}' has the same values in another order, which is legal since the kernel uses atomics",
                      name));
      continue;
    }
    if (!comparison.differs()) continue;
    FindingRecord finding{
        .key = "replayed",
        .id = std::string(name_of(CheckId::results_differ)),
        .message = fmt::format("{} writes other values to '{}' (argument {}) than it did when it was captured", what,
                               name, block.argument),
        .details = describe(comparison, name, captured, now, "the capture", "the replay"),
        .kernel = KernelRecord{launch.kernel}};
    finding.details.push_back(fmt::format("it was captured on {}, and replayed on {}", launch.device, replayed.device));
    std::vector<std::string> left_to_the_layer;
    std::fputs(render_text(finding, read_settings(left_to_the_layer).colors(STDERR_FILENO)).c_str(), stderr);
    return log_difference(finding) ? 0 : kFindingsStatus;
  }
  const std::string_view verdict = replayed.outputs.empty() ? "the capture holds no outputs to compare with"
                                                            : "its outputs agree with the captured ones";
  say(fmt::format("replayed {} on {}: {}", what, replayed.device, verdict));
  return 0;
}

int replay_here(const stored::Capture& capture, const ReplayRequest& request) {
  const TemporaryFolder folder;
  const std::vector<stored::CapturedUnit> units = unpack_sources(capture, folder.path());
  std::filesystem::current_path(folder.path());
  Replayed replayed = run_on_device(capture, units, request.device);
  return compare_outputs(capture, std::move(replayed), request.tolerance);
}

}  // namespace

int replay(const ReplayRequest& request) {
  if (request.file.empty()) throw Misuse("replay what? Give a file that 'clvet run --capture DIR' has saved");
  require_valid_tolerance(request.tolerance);
  RunRequest again = request.run;
  {
    const stored::Capture capture = read_capture(request.file);
    if (request.is_under_layer) return replay_here(capture, request);
    if (!request.export_folder.empty()) {
      export_program(capture, request.export_folder);
      say(fmt::format("wrote {}/main.c with its data; its first lines say how to run it", request.export_folder));
      return 0;
    }
    // A finding of deep mode should come again without a flag.
    const bool has_mode = again.options.contains("CLVET_MODE") || !environment_value("CLVET_MODE").empty();
    if (!has_mode && parse_mode(capture.launch.mode)) again.options["CLVET_MODE"] = capture.launch.mode;
  }
  again.options[stored::kReplayVariable] = "1";
  again.command = {installed_path("bin/clvet"), "replay", kUnderLayerFlag,
                   fmt::format("--tolerance={}", request.tolerance), std::filesystem::absolute(request.file)};
  if (!request.device.empty()) again.command.push_back("--device=" + request.device);
  return run(again);
}

}  // namespace clvet::cli
