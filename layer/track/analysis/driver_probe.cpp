#include "layer/track/analysis/driver_probe.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <type_traits>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/base/uncancellable.hpp"
#include "common/kernel/build_options.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/thread.hpp"
#include "layer/track/analysis/disk_cache.hpp"
#include "layer/track/analysis/driver_environment.hpp"

namespace clvet {
namespace {

struct KnownAnswers {
  ForkSafeMutex mutex{LockRank::inner};
  std::map<std::string, Answers> by_key;
};

KnownAnswers& answer_memory() {
  static Forever<KnownAnswers> known;
  return *known;
}

std::string answers_key(const CompilerTarget& target, const TranslationUnit& unit) {
  return cache_key("answers", {target.identity, code_options(unit.all_options())});
}

/// Adds what other processes have learnt. The caller holds the lock.
Answers& merged_answers(const std::string& key, Answers fresh) {
  Answers& answers = answer_memory().by_key[key];
  answers.merge(fresh);
  if (std::optional<Answers> stored = decode_answers(cache_get(key).value_or(""))) answers.merge(*stored);
  return answers;
}

/// Owns the files of a probe, and removes them at its end.
class ProbeFiles {
 public:
  ProbeFiles() = default;
  ProbeFiles(const ProbeFiles&) = delete;
  ProbeFiles& operator=(const ProbeFiles&) = delete;
  ~ProbeFiles() {
    for (auto path = made_.rbegin(); path != made_.rend(); ++path) static_cast<void>(std::remove(path->c_str()));
  }

  /// Returns an empty string when it fails. The path is plain, because drivers disagree about quotes in options.
  std::string make_folder() {
    std::string folder = "/tmp/clvet-probe-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return {};
    made_.push_back(folder);
    return folder;
  }

  bool write(const Probe::File& file) {
    const Uncancellable uncancellable;
    if (const size_t slash = file.path.rfind('/'); slash != std::string::npos) {
      std::string folder = file.path.substr(0, slash);
      if (mkdir(folder.c_str(), 0700) == 0) made_.push_back(std::move(folder));
    }
    const Descriptor descriptor(open(file.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!descriptor) return false;
    made_.push_back(file.path);
    return write_all(*descriptor, file.contents);
  }

 private:
  std::vector<std::string> made_;
};

template <class Handle>
using ProbeHandle = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

ProbeHandle<cl_program> program_from(cl_context context, const std::string& source) {
  const char* text = source.c_str();
  return {driver().clCreateProgramWithSource(context, 1, &text, nullptr, nullptr), driver().clReleaseProgram};
}

/// Returns null when the driver refuses.
ProbeHandle<cl_program> build_probe(cl_context context, cl_device_id device, const Probe& probe) {
  const Dispatch& cl = driver();
  const char* options = probe.options.c_str();
  ProbeHandle<cl_program> program = program_from(context, probe.source);
  if (!program) return program;
  if (probe.headers.empty()) {
    if (cl.clBuildProgram(program.get(), 1, &device, options, nullptr, nullptr) != CL_SUCCESS) program.reset();
    return program;
  }

  std::vector<ProbeHandle<cl_program>> owned_headers;
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const EmbeddedHeader& header : probe.headers) {
    headers.push_back(owned_headers.emplace_back(program_from(context, header.source)).get());
    names.push_back(header.name.c_str());
  }
  cl_program compiled = program.get();
  ProbeHandle<cl_program> linked(nullptr, cl.clReleaseProgram);
  cl_int status = cl.clCompileProgram(compiled, 1, &device, options, headers.size(), headers.data(), names.data(),
                                      nullptr, nullptr);
  if (status == CL_SUCCESS) {
    linked.reset(cl.clLinkProgram(context, 1, &device, "", 1, &compiled, nullptr, nullptr, &status));
  }
  if (status != CL_SUCCESS) linked.reset();
  return linked;
}

std::optional<std::string> run_probe(cl_context context, cl_device_id device, const Probe& probe) {
  const Dispatch& cl = driver();
  const ProbeHandle<cl_program> program = build_probe(context, device, probe);
  if (!program) return std::nullopt;
  std::string output(probe.output_size, '\0');
  const ProbeHandle<cl_kernel> kernel(cl.clCreateKernel(program.get(), Probe::kKernelName, nullptr),
                                      cl.clReleaseKernel);
  const ProbeHandle<cl_mem> buffer(
      cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, output.size(), output.data(), nullptr), cl.clReleaseMemObject);
  const ProbeHandle<cl_command_queue> queue(cl.clCreateCommandQueue(context, device, 0, nullptr),
                                            cl.clReleaseCommandQueue);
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

Answers known_answers(const CompilerTarget& target, const TranslationUnit& unit) {
  const std::lock_guard lock(answer_memory().mutex);
  return merged_answers(answers_key(target, unit), {});
}

std::optional<std::string> ask_driver(const CompilerTarget& target, const TranslationUnit& unit,
                                      const std::vector<Question>& questions, cl_context context) {
  if (this_thread.in_event_callback) return "the driver cannot be asked about its macros and headers inside a callback";
  const std::optional<std::string> undo = undo_driver_options(target.platform, unit);
  if (!undo) return kDriverOptionsChanged;

  ProbeFiles files;
  const bool asks_search = std::ranges::count(questions, Question::Kind::search, &Question::kind) > 0;
  const std::string folder = asks_search ? files.make_folder() : "";
  Probe probe = make_probe(questions, folder);
  const auto write = [&](const Probe::File& file) { return files.write(file); };
  if (asks_search && (folder.empty() || !std::ranges::all_of(probe.files, write))) {
    return "the order in which the driver searches for a header matters, and clvet cannot write to the working "
           "directory and /tmp to find it out";
  }
  probe.source.insert(0, *undo);
  probe.options.insert(0, quirks::kQuietBuildOption + code_options(unit.options));

  const std::optional<std::string> output = run_probe(context, target.device, probe);
  std::optional<Answers> answers = output ? parse_probe_output(questions, *output) : std::nullopt;
  if (!answers) return "the driver would not tell which macros it predefines or where it finds headers";
  const std::string key = answers_key(target, unit);
  const std::lock_guard lock(answer_memory().mutex);
  cache_put(key, encode(merged_answers(key, std::move(*answers))));
  return std::nullopt;
}

}  // namespace clvet
