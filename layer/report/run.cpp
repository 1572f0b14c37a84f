#include "layer/report/run.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/formats/paths.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet {
namespace {

Run& joined_run() {
  static Forever<Run> run;
  return *run;
}

/// Bypasses a program's own setenv, such as bash's, which cannot be used before main.
void export_variable(const char* name, const std::string& value) {
  const auto set = reinterpret_cast<decltype(&setenv)>(dlsym(RTLD_NEXT, "setenv"));
  (set != nullptr ? set : setenv)(name, value.c_str(), 1);
}

/// A preload misses calls through a loader that was opened with dlopen, so it also asks to be loaded as a layer.
void become_layer_too(Run& run) {
  const std::string layers = environment_value("OPENCL_LAYERS");
  if (layers.find("libclvet.so") != std::string::npos) {
    run.routes.emplace_back("layer");
  } else if (is_preloaded()) {
    export_variable("OPENCL_LAYERS", layers.empty() ? library_path() : layers + ":" + library_path());
  }
}

}  // namespace

std::string Run::absolute(const std::string& path) const {
  return path.empty() || path.front() == '/' ? path : first_directory + "/" + path;
}

void join_run() {
  Run& run = joined_run();
  run.first_directory = working_directory();
  run.id = settings().run;
  if (run.id.empty()) {
    run.id = new_run_id();
    export_variable(kRunVariable, run.id);
  }
  // Descendants share the files, wherever they start.
  if (const std::string& log = settings().log; run.absolute(log) != log && !log.starts_with("%q")) {
    export_variable("CLVET_LOG", run.absolute(log));
  }
  for (const auto& [variable, path] : {std::pair("CLVET_SUPPRESS", settings().suppress),
                                       {"CLVET_RESULTS", settings().results},
                                       {"CLVET_CAPTURE", settings().capture}}) {
    if (run.absolute(path) != path) export_variable(variable, run.absolute(path));
  }
  if (is_preloaded()) run.routes.emplace_back("preload");
  become_layer_too(run);
  if (run.routes.empty()) run.routes.emplace_back("shim");
}

const Run& current_run() { return joined_run(); }

}  // namespace clvet
