#include "cli/doctor/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "cli/doctor/probe.hpp"
#include "cli/log/log.hpp"
#include "cli/run/environment.hpp"
#include "cli/support/capture.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalog.hpp"
#include "common/formats/options.hpp"
#include "common/formats/paths.hpp"

namespace clvet::cli {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kSecondsPerProbe = 120;

std::set<std::string> loaders_on_disk() {
  std::vector<std::string> globs{"/usr/lib/*", "/usr/lib64", "/usr/local/lib", "/usr/local/cuda*/lib64", "/opt/*/lib"};
  const std::string library_path = environment_value("LD_LIBRARY_PATH");
  for (const std::string_view folder : split(library_path, ':')) globs.push_back(glob_of_text(folder));
  std::set<std::string> loaders;
  for (const std::string& glob : globs) {
    for (const std::string& path : paths_matching(glob + "/libOpenCL.so.1")) {
      std::error_code dangling;
      const fs::path file = fs::canonical(path, dangling);
      if (!dangling) loaders.insert(file);
    }
  }
  return loaders;
}

std::string why_it_failed(const Captured& captured) {
  const std::vector<std::string_view> lines = split(trimmed(captured.errors), '\n');
  return lines.empty() ? captured.ending : fmt::format("{} ({})", lines.back(), captured.ending);
}

class Doctor {
 public:
  explicit Doctor(bool color) : color_(color) {
    std::string folder = fs::temp_directory_path() / "clvet-doctor-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw Misuse(fmt::format("cannot create {}", folder));
    scratch_ = folder;
  }
  Doctor(const Doctor&) = delete;
  Doctor& operator=(const Doctor&) = delete;
  ~Doctor() {
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
  }

  int examine() {
    if (check_installation() && check_loader()) {
      check_ways_in();
      check_devices();
    }
    print_result(problems_ == 0 ? "\nclvet works on this machine.\n"
                                : fmt::format("\n{} found.\n", counted(problems_, "problem")));
    return problems_ == 0 ? 0 : 1;
  }

 private:
  struct Trial {
    Captured captured;
    Log log;
  };

  void heading(std::string_view title) const { print_result(tinted(title, Tint::bold, color_) + '\n'); }

  void row(std::string_view mark, Tint tint, std::string_view text) const {
    print_result(fmt::format("  {} {}\n", tinted(fmt::format("{:<7}", mark), tint, color_), printable(text)));
  }

  void fact(std::string_view text) const { row("", Tint::faint, text); }

  bool verdict(bool good, std::string_view text) {
    row(good ? "ok" : "PROBLEM", good ? Tint::green : Tint::red, text);
    if (!good) ++problems_;
    return good;
  }

  /// Runs the probe with default settings and a log of its own.
  Trial try_probe(const std::vector<std::string>& arguments, Variables variables) {
    const std::string log = scratch_ / fmt::format("{}.jsonl", ++trials_);
    for (const Option& option : all_options()) variables[option.variable] = "";
    variables["CLVET_LOG"] = log;
    variables["CLVET_QUIET"] = "1";
    std::vector<std::string> command{fs::read_symlink("/proc/self/exe"), "probe"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    Captured captured = capture(command, variables, kSecondsPerProbe);
    return {std::move(captured), fs::exists(log) ? read_logs({{log}}, {.all_runs = true}) : Log()};
  }

  bool check_installation() {
    heading("Installation");
    fact("clvet " CLVET_VERSION " in " + installed_path("").parent_path().string());
    for (const char* part :
         {"lib/libclvet.so", "lib/clvet/clvet-compiler", "lib/clvet/clvet-symbolize", "lib/clvet/clvet-debuginfo"}) {
      const bool exists = fs::exists(installed_path(part));
      verdict(exists, fmt::format("{}{}", part, exists ? "" : " is missing; install clvet again"));
    }
    for (const auto& [what, folder] : {std::pair("logs", state_folder()), std::pair("caches", cache_folder())}) {
      verdict(!folder.empty(),
              fmt::format("{} go to {}", what, folder.empty() ? "nowhere: set HOME or TMPDIR" : folder));
    }
    std::vector<std::string> complaints;
    read_settings(complaints);
    for (const std::string& complaint : complaints) verdict(false, complaint);
    return fs::exists(installed_path("lib/libclvet.so"));
  }

  bool check_loader() {
    heading("Loader");
    const std::string loader = system_loader();
    if (loader.empty()) return verdict(false, "there is no libOpenCL.so.1; on Debian, install ocl-icd-libopencl1");
    const Captured bare = try_probe({}, {}).captured;
    if (!bare.succeeded) return verdict(false, "OpenCL fails even without clvet: " + why_it_failed(bare));
    for (const std::string_view line : split(bare.output, '\n')) {
      const std::vector<std::string_view> fields = split(line, '\t');
      if (fields.size() != 2) continue;  // a driver's chatter
      if (fields[0] == "loader") verdict(true, fmt::format("{} ({})", loader, fields[1]));
      if (fields[0] == "platform") platforms_.push_back({std::string(fields[1])});
      if (fields[0] == "device" && !platforms_.empty()) platforms_.back().devices.emplace_back(fields[1]);
    }
    for (const std::string& other : loaders_on_disk()) {
      if (other != loader) fact("not in use: " + other);
    }
    for (const char* name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_LAYERS"}) {
      if (!environment_value(name).empty()) fact(fmt::format("{}={}", name, environment_value(name)));
    }
    if (!platforms_.empty()) return true;
    return verdict(false, "no OpenCL platform: the loader finds no driver; on Debian, install pocl-opencl-icd");
  }

  bool sees_calls(const std::vector<std::string>& arguments, const std::vector<std::string>& names) {
    const Variables all = injection_variables();
    Variables chosen;
    for (const std::string& name : names) chosen[name] = all.at(name);
    const Trial trial = try_probe(arguments, chosen);
    return trial.captured.succeeded && trial.log.totals.calls > 0;
  }

  void check_ways_in() {
    heading("Ways in");
    verdict(sees_calls({}, {"LD_PRELOAD", "LD_LIBRARY_PATH", "CLVET_LOADER"}), "programs linked with -lOpenCL");
    verdict(sees_calls({"--opened"}, {"LD_LIBRARY_PATH", "CLVET_LOADER"}), "programs that dlopen the loader");
    if (sees_calls({}, {"OPENCL_LAYERS"})) {
      verdict(true, "layers work: the loader honours OPENCL_LAYERS");
    } else {
      row("no", Tint::yellow, "layers do not work: this loader ignores OPENCL_LAYERS; 'clvet run' does not need them");
    }
  }

  void check_devices() {
    size_t number = 0;
    for (const Platform& platform : platforms_) {
      heading("Platform " + platform.name);
      if (platform.devices.empty()) fact("no device");
      for (const std::string& device : platform.devices) {
        fact("device " + device);
        check_planted_bugs(try_probe({"--device", std::to_string(number++)}, injection_variables()));
      }
    }
    if (number == 0) verdict(false, "no platform has a device");
  }

  void check_planted_bugs(const Trial& trial) {
    for (const auto& [kernel, where] :
         {std::pair(kProvableKernel, "before the launch"), std::pair(kDataDependentKernel, "on the device")}) {
      const bool caught = std::ranges::any_of(trial.log.findings, [kernel = kernel](const MergedFinding& finding) {
        return finding.record.id == name_of(CheckId::kernel_out_of_bounds) && finding.record.kernel &&
               finding.record.kernel->name == kernel;
      });
      verdict(caught, fmt::format("{} a planted kernel-out-of-bounds {}", caught ? "caught" : "missed", where));
    }
    if (!trial.captured.succeeded) verdict(false, "the test program failed: " + why_it_failed(trial.captured));
    for (const MergedFinding& finding : trial.log.findings) {
      if (finding.record.id != name_of(CheckId::not_checked)) continue;
      fact(finding.record.message);
      for (const std::string& detail : finding.record.details) fact("  " + detail);
    }
  }

  struct Platform {
    std::string name;
    std::vector<std::string> devices;
  };

  bool color_;
  fs::path scratch_;
  std::vector<Platform> platforms_;
  size_t trials_ = 0;
  size_t problems_ = 0;
};

}  // namespace

int doctor(bool color) { return Doctor(color).examine(); }

}  // namespace clvet::cli
