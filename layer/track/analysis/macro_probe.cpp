#include "layer/track/analysis/macro_probe.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <type_traits>

#include "common/base/forever.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/thread.hpp"
#include "layer/track/analysis/disk_cache.hpp"

namespace clvet {
namespace {

struct KnownMacros {
  ForkSafeMutex mutex{LockRank::inner};
  std::map<std::string, std::vector<MacroAnswer>> by_key;
};

KnownMacros& macro_memory() {
  static Forever<KnownMacros> known;
  return *known;
}

std::string macros_key(const CompilerTarget& target, const std::string& options) {
  return cache_key("macros", {target.identity, options});
}

/// Adds what other processes have learnt. The caller holds the lock.
std::vector<MacroAnswer>& merged_answers(const std::string& key, std::vector<MacroAnswer> fresh) {
  std::vector<MacroAnswer>& answers = macro_memory().by_key[key];
  if (const auto stored = decode_answers(cache_get(key).value_or(""))) {
    fresh.insert(fresh.end(), stored->begin(), stored->end());
  }
  for (MacroAnswer& answer : fresh) {
    const auto place = std::ranges::lower_bound(answers, answer.name, {}, &MacroAnswer::name);
    if (place == answers.end() || place->name != answer.name) answers.insert(place, std::move(answer));
  }
  return answers;
}

template <class Handle>
auto owned(Handle handle, cl_int (*release)(Handle)) {
  return std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>(handle, release);
}

std::optional<std::string> run_probe(cl_context context, cl_device_id device, const std::string& options,
                                     const char* source) {
  const Dispatch& cl = driver();
  const auto program = owned(cl.clCreateProgramWithSource(context, 1, &source, nullptr, nullptr), cl.clReleaseProgram);
  if (!program || cl.clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  std::string output(kProbeOutputSize, '\0');
  const auto kernel = owned(cl.clCreateKernel(program.get(), kProbeKernelName, nullptr), cl.clReleaseKernel);
  const auto buffer = owned(cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, output.size(), output.data(), nullptr),
                            cl.clReleaseMemObject);
  const auto queue = owned(cl.clCreateCommandQueue(context, device, 0, nullptr), cl.clReleaseCommandQueue);
  if (!kernel || !buffer || !queue) return std::nullopt;

  cl_mem memory = buffer.get();
  const size_t one = 1;
  cl_int status = cl.clSetKernelArg(kernel.get(), 0, sizeof memory, &memory);
  if (status == CL_SUCCESS) {
    status = cl.clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr);
  }
  if (status == CL_SUCCESS) {
    status = cl.clEnqueueReadBuffer(queue.get(), memory, CL_TRUE, 0, output.size(), output.data(), 0, nullptr, nullptr);
  }
  cl.clFinish(queue.get());
  if (status != CL_SUCCESS) return std::nullopt;
  return output;
}

}  // namespace

std::vector<MacroAnswer> known_macros(const CompilerTarget& target, const std::string& options) {
  const std::lock_guard lock(macro_memory().mutex);
  return merged_answers(macros_key(target, options), {});
}

bool probe_macros(const CompilerTarget& target, const std::string& options, const std::string& source,
                  cl_context context) {
  const std::optional<std::string> output = run_probe(context, target.device, options, source.c_str());
  const auto answers = output ? parse_probe_output(*output) : std::nullopt;
  if (!answers) return false;
  const std::string key = macros_key(target, options);
  const std::lock_guard lock(macro_memory().mutex);
  cache_put(key, encode(merged_answers(key, *answers)));
  return true;
}

}  // namespace clvet
