#include "layer/track/analysis/helper_client.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/runtime/subprocess.hpp"
#include "layer/runtime/thread.hpp"
#include "layer/track/analysis/disk_cache.hpp"
#include "layer/track/analysis/driver_probe.hpp"

namespace clvet {
namespace {

constexpr const char* kHelperName = "clvet-compiler";
constexpr ProcessLimits kHelperLimits{20, uint64_t{4} << 30};
constexpr size_t kMaxSourceSize = size_t{64} << 20;
constexpr int kMaxRounds = 16;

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

bool is_unchanged(const SearchedFile& file) {
  struct stat status{};
  const bool is_file = stat(file.path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return is_file ? file.exists() && read_whole_file(file.path) == file.contents : !file.exists();
}

/// A header that has appeared where the search found none outdates a response, as one that has changed does.
std::optional<HelperResponse> current_response(const std::string& key) {
  std::optional<HelperResponse> cached = decode_response(cache_get(key).value_or(""));
  const auto is_current = [](const UnitReading& reading) { return std::ranges::all_of(reading.files, is_unchanged); };
  if (cached && !std::ranges::all_of(cached->readings, is_current)) cached.reset();
  return cached;
}

std::string response_key(const CompilerTarget& target, const HelperRequest& request) {
  return cache_key("analysis", {helper_identity(), target.identity, encode(request)});
}

HelperResponse run_and_cache(const HelperRequest& request, const std::string& key) {
  HelperResponse response = run_helper(request);
  if (response.outcome == HelperResponse::Outcome::done) cache_put(key, encode(response));
  return response;
}

}  // namespace

HelperResponse ask_for_analysis(const Sources& sources, const CompilerTarget& target) {
  if (source_size(sources) > kMaxSourceSize) {
    return failure(fmt::format("the source is larger than {} MiB", kMaxSourceSize >> 20));
  }
  HelperRequest request{.units = sources.units, .device = target.facts};
  // The answers follow from the target and the options, so the key can do without them.
  const std::string key = response_key(target, request);
  if (std::optional<HelperResponse> cached = current_response(key)) return std::move(*cached);
  for (const TranslationUnit& unit : sources.units) request.answers.push_back(known_answers(target, unit));
  return run_and_cache(request, key);
}

HelperResponse supply_answers(HelperResponse response, const Sources& sources, const CompilerTarget& target,
                              cl_context context) {
  for (int rounds = 0; response.outcome == HelperResponse::Outcome::needs_answers; ++rounds) {
    if (rounds == kMaxRounds) {
      return failure(fmt::format("its conditionals need more than {} rounds of questions to the driver", kMaxRounds));
    }
    for (size_t unit = 0; unit < sources.units.size(); ++unit) {
      std::vector<Question>& questions = response.readings[unit].open_questions;
      const Answers known = known_answers(target, sources.units[unit]);
      std::erase_if(questions, [&](const Question& question) { return known.contains(question); });
      if (questions.empty()) continue;
      if (auto reason = ask_driver(target, sources.units[unit], questions, context)) return failure(std::move(*reason));
    }
    response = ask_for_analysis(sources, target);
  }
  return response;
}

HelperResponse ask_again(HelperRequest request, const Sources& sources, const CompilerTarget& target,
                         const std::vector<UnitReading>& readings) {
  request.units = sources.units;
  request.device = target.facts;
  for (size_t unit = 0; unit < readings.size(); ++unit) {
    if (!request.units[unit].files) request.units[unit].files = readings[unit].files;
    request.answers.push_back(readings[unit].answers);
  }
  const std::string key = response_key(target, request);
  if (std::optional<HelperResponse> cached = current_response(key)) return std::move(*cached);
  HelperResponse response = run_and_cache(request, key);
  if (response.outcome != HelperResponse::Outcome::needs_answers) return response;
  return failure("the helper read its source differently the second time");
}

}  // namespace clvet
