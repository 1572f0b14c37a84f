#include "layer/report/output.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/base/uncancellable.hpp"
#include "common/formats/paths.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

/// One write for each message, past stdio: the application's stderr may be buffered, wide or locked.
class StderrSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    write_all(STDERR_FILENO, {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}
};

struct Output {
  std::string run;
  std::string first_directory;
  std::vector<std::string> routes;
  RecordOrigin origin;
  std::string path;
  std::string recorder_path;
  std::atomic<bool> warned{false};
};

Output& output() {
  static Forever<Output> instance;
  return *instance;
}

/// Bypasses a program's own setenv, such as bash's, which cannot be used before main.
void export_variable(const char* name, const std::string& value) {
  const auto set = reinterpret_cast<decltype(&setenv)>(dlsym(RTLD_NEXT, "setenv"));
  (set != nullptr ? set : setenv)(name, value.c_str(), 1);
}

std::string absolute(const std::string& path) {
  return path.empty() || path.front() == '/' ? path : output().first_directory + "/" + path;
}

std::vector<std::string> command_line() {
  const std::string text = read_whole_file("/proc/self/cmdline").value_or("");
  std::vector<std::string> words;
  for (size_t at = 0; at < text.size(); at += words.back().size() + 1) words.emplace_back(text.c_str() + at);
  return words;
}

/// A preload misses calls through a loader that was opened with dlopen, so it also asks to be loaded as a layer.
void become_layer_too() {
  const std::string layers = environment_value("OPENCL_LAYERS");
  if (layers.find("libclvet.so") != std::string::npos) {
    output().routes.emplace_back("layer");
  } else if (is_preloaded()) {
    export_variable("OPENCL_LAYERS", layers.empty() ? library_path() : layers + ":" + library_path());
  }
}

}  // namespace

void join_run() {
  Output& out = output();
  out.first_directory = working_directory();
  out.run = settings().run;
  if (out.run.empty()) {
    out.run = new_run_id();
    export_variable(kRunVariable, out.run);
  }
  // Descendants share the files, wherever they start.
  if (const std::string& log = settings().log; absolute(log) != log && !log.starts_with("%q")) {
    export_variable("CLVET_LOG", absolute(log));
  }
  if (const std::string& file = settings().suppress; absolute(file) != file) {
    export_variable("CLVET_SUPPRESS", absolute(file));
  }
  if (is_preloaded()) out.routes.emplace_back("preload");
  become_layer_too();
  if (out.routes.empty()) out.routes.emplace_back("shim");
}

void open_log() {
  Output& out = output();
  out.origin = origin_of_this_process(out.run);
  out.path = settings().log.empty() ? default_log_path(out.run) : absolute(expand_log_path(settings().log, out.origin));
  if (out.path.empty()) warn("there is no folder to keep a log in; name a file in CLVET_LOG");
}

const RecordOrigin& log_origin() { return output().origin; }
const std::string& log_path() { return output().path; }

void write_log(std::string_view lines) {
  const Uncancellable uncancellable;
  Output& out = output();
  if (out.path.empty()) return;
  const Descriptor file(open(out.path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (file && write_all(*file, lines)) return;
  if (out.warned.exchange(true)) return;
  warn(fmt::format("cannot write the log {}: {}", out.path, std::strerror(errno)));
}

bool log_has_gaps() { return output().warned; }

void set_recorder_path(std::string path) { output().recorder_path = std::move(path); }

void log_start() {
  const Output& out = output();
  const StartRecord start{command_line(),      settings().mode, out.routes,
                          working_directory(), current_time(),  out.recorder_path};
  write_log(to_log_line(out.origin, start));
}

const Suppressions& suppressions() {
  static Forever<Suppressions> file(settings().suppress.empty() ? Suppressions{}
                                                                : Suppressions::load(absolute(settings().suppress)));
  return *file;
}

void print(std::string_view text) {
  static Forever<spdlog::logger> terminal("clvet", std::make_shared<StderrSink>());
  terminal->log(spdlog::level::info, spdlog::string_view_t(text.data(), text.size()));
}

void warn(std::string_view message) { print(fmt::format("clvet: warning: {}\n", message)); }

bool prints_color() { return settings().colors(STDERR_FILENO); }

}  // namespace clvet
