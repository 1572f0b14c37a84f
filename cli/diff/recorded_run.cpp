#include "cli/diff/recorded_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>
#include <tuple>

#include "cli/support/console.hpp"
#include "common/base/text.hpp"

namespace clvet::cli {
namespace {

/// A copy on the device brings nothing new, but passes its source on to the launches that use its target.
std::vector<const stored::Step*> unused_uploads_of(const stored::Results& process) {
  std::vector<const stored::Step*> unused;
  std::set<uint64_t> used_later;
  for (auto step = process.steps.rbegin(); step != process.steps.rend(); ++step) {
    const auto is_used = [&](const stored::Operand& each) { return each.writes && used_later.contains(each.storage); };
    if (step->kernel != 0 || std::ranges::any_of(step->operands, is_used)) {
      for (const stored::Operand& operand : step->operands) used_later.insert(operand.storage);
    } else if (std::ranges::none_of(step->operands, &stored::Operand::reads)) {
      unused.push_back(&*step);
    }
  }
  std::ranges::reverse(unused);
  return unused;
}

}  // namespace

RecordedRun::RecordedRun(std::string name, std::vector<std::unique_ptr<stored::Results>> all)
    : label(std::move(name)), processes(std::move(all)) {
  std::ranges::stable_sort(processes, {},
                           [](const auto& each) { return std::tie(each->header.rank, each->header.time); });
  std::set<std::tuple<const stored::Results*, uint64_t, uint64_t>> streams;
  for (const auto& process : processes) {
    for (const stored::Step& step : process->steps) {
      streams.emplace(process.get(), step.thread, step.queue);
      if (step.kernel != 0) launches.push_back({process.get(), &step, launches.size()});
    }
    for (const stored::Step* step : unused_uploads_of(*process)) {
      unused_transfers.push_back({process.get(), step, unused_transfers.size()});
    }
  }
  is_concurrent = streams.size() > 1;
}

std::map<std::string, std::vector<std::string>> results_in(const std::string& folder,
                                                           const std::optional<std::string>& test) {
  if (access((folder + "/.").c_str(), R_OK) != 0) {
    throw Misuse(fmt::format("cannot read the folder {}: {}", folder, strerror(errno)));
  }
  std::map<std::string, std::vector<std::string>> files;
  for (const std::string& path : stored::results_files(folder, test ? stored::results_prefix(*test) : "")) {
    const std::string_view name = base_name(path);
    files[std::string(name.substr(0, name.find('.')))].push_back(path);
  }
  if (files.empty() && !test) {
    throw Misuse(fmt::format("the folder {} holds no results; 'clvet run --results {}' records them", folder, folder));
  }
  return files;
}

RecordedRun read_run(const std::vector<std::string>& files, std::string label) {
  std::vector<std::unique_ptr<stored::Results>> processes;
  for (const std::string& path : files) {
    try {
      const std::string bytes = stored::read_stored_file(path, stored::kResultsFormat);
      processes.push_back(std::make_unique<stored::Results>(stored::parse_results(bytes)));
    } catch (const stored::Unreadable& error) {
      throw Misuse(fmt::format("cannot read {}: {}", path, error.what()));
    }
  }
  return {std::move(label), std::move(processes)};
}

}  // namespace clvet::cli
