#include "layer/track/analysis/helper_client.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/subprocess.hpp"
#include "layer/runtime/thread.hpp"
#include "layer/track/analysis/disk_cache.hpp"
#include "layer/track/analysis/macro_probe.hpp"

namespace clvet {
namespace {

constexpr const char* kHelperName = "clvet-compiler";
constexpr ProcessLimits kHelperLimits{20, uint64_t{4} << 30};
constexpr size_t kMaxSourceSize = size_t{64} << 20;
constexpr int kMaxProbes = 16;

HelperResponse failure(std::string reason) {
  HelperResponse response;
  response.failure = std::move(reason);
  return response;
}

/// The identity changes when the helper is rebuilt, which may change its answers.
std::string helper_identity() {
  struct stat status{};
  if (stat(private_file(kHelperName).c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", CLVET_VERSION, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

size_t source_size(const Sources& sources) {
  size_t size = 0;
  for (const TranslationUnit& unit : sources.units) {
    size += unit.source.size();
    for (const EmbeddedHeader& header : unit.headers) size += header.source.size();
  }
  return size;
}

std::string options_to_probe_with(const Sources& sources) { return probe_options(sources.units.front().options); }

HelperResponse run_helper(const HelperRequest& request) {
  const ProcessResult result = run_private_program(kHelperName, encode(request), kHelperLimits);
  switch (result.end) {
    case ProcessEnd::not_started:
      return failure(fmt::format("the helper {} could not be started", private_file(kHelperName)));
    case ProcessEnd::timed_out:
      return failure(fmt::format("the helper needed more than {} s", kHelperLimits.seconds));
    case ProcessEnd::crashed:
    case ProcessEnd::failed:
      return failure(fmt::format("the helper crashed, or needed more than {} GiB", kHelperLimits.memory >> 30));
    case ProcessEnd::succeeded:
      break;
  }
  std::optional<HelperResponse> response = decode_response(result.output);
  return response ? std::move(*response) : failure("the helper's answer could not be read");
}

/// Says whether a file that an earlier answer took from the disk is still the same.
bool is_current(const IncludedFile& file, const Sources& sources) {
  return std::ranges::count(sources.included_files, file.path, &IncludedFile::path) > 0 ||
         read_whole_file(file.path) == file.contents;
}

}  // namespace

HelperResponse ask_helper(const Sources& sources, const CompilerTarget& target,
                          const std::optional<TwinRequest>& twin) {
  if (source_size(sources) > kMaxSourceSize) {
    return failure(fmt::format("the source is larger than {} MiB", kMaxSourceSize >> 20));
  }

  HelperRequest request{sources.units, sources.working_directory, target.facts, {}, true, twin, sources.included_files};
  const std::string key = cache_key("analysis", {helper_identity(), target.identity, encode(request)});
  if (std::optional<HelperResponse> cached = decode_response(cache_get(key).value_or(""))) {
    const auto is_unchanged = [&](const IncludedFile& file) { return is_current(file, sources); };
    if (std::ranges::all_of(cached->included_files, is_unchanged)) return std::move(*cached);
  }

  request.macros = known_macros(target, options_to_probe_with(sources));
  HelperResponse response = run_helper(request);
  if (response.outcome == HelperResponse::Outcome::done) cache_put(key, encode(response));
  return response;
}

HelperResponse supply_macros(HelperResponse response, const Sources& sources, const CompilerTarget& target,
                             const std::optional<TwinRequest>& twin, cl_context context) {
  for (int probes = 0; response.outcome == HelperResponse::Outcome::needs_macros; ++probes) {
    if (this_thread.in_event_callback) return failure("the driver's macros cannot be probed inside a callback");
    if (probes == kMaxProbes || !probe_macros(target, options_to_probe_with(sources), response.probe_source, context)) {
      return failure("the driver would not tell which macros it predefines");
    }
    response = ask_helper(sources, target, twin);
  }
  return response;
}

}  // namespace clvet
