#include "common/stored/results.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/hash.hpp"
#include "common/base/text.hpp"

namespace clvet::stored {
namespace {

template <class Record>
const Record& add_by_id(Decoder& body, std::map<uint64_t, Record>& table) {
  auto record = body.read<Record>();
  const uint64_t id = record.id;
  require(id != 0, "a record has no id");
  return table.insert_or_assign(id, std::move(record)).first->second;
}

void add_result_record(uint64_t kind, Decoder& body, Results& results) {
  if (kind == ResultsHeader::kKind) body(results.header);
  if (kind == CallSite::kKind) add_by_id(body, results.sites);
  if (kind == SourceText::kKind) add_by_id(body, results.sources);
  if (kind == KernelBuild::kKind) add_by_id(body, results.kernels);
  if (kind == Contents::kKind) add_by_id(body, results.contents).validate();
  if (kind == Step::kKind) body(results.steps.emplace_back());
  if (kind == ResultsEnd::kKind) results.end = body.read<ResultsEnd>();
}

}  // namespace

const Contents* Results::find_contents(uint64_t id) const {
  const auto found = contents.find(id);
  return found != contents.end() ? &found->second : nullptr;
}

Results parse_results(std::string_view file) {
  Results results;
  uint64_t records = 0;
  for_each_record(file, kResultsFormat, [&](uint64_t kind, Decoder& body) {
    require((records == 0) == (kind == ResultsHeader::kKind), "it does not start with one header");
    ++records;
    add_result_record(kind, body, results);
  });
  if (records == 0) throw Unreadable("it is cut short");
  for (const Step& step : results.steps) {
    require(results.sites.contains(step.site), "a step names no call");
    require(step.kernel == 0 || results.kernels.contains(step.kernel), "a launch names no kernel");
  }
  std::ranges::sort(results.steps, {}, &Step::id);
  return results;
}

std::string results_prefix(std::string_view test) {
  return test.empty() ? "run." : fmt::format("test-{:016x}.", content_hash(test));
}

std::string results_prefix(std::string_view test, std::string_view run) {
  return fmt::format("{}{:016x}.", results_prefix(test), content_hash(run));
}

std::vector<std::string> results_files(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> paths;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return paths;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (name.starts_with(prefix) && name.ends_with(kResultsSuffix)) paths.push_back(fmt::format("{}/{}", folder, name));
  }
  closedir(listing);
  std::ranges::sort(paths);
  return paths;
}

void remove_older_results(const std::string& folder, std::string_view test, std::string_view run) {
  const std::string own = results_prefix(test, run);
  for (const std::string& path : results_files(folder, results_prefix(test))) {
    if (!base_name(path).starts_with(own)) unlink(path.c_str());
  }
}

}  // namespace clvet::stored
