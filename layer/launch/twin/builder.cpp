#include "layer/launch/twin/builder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "common/kernel/build_options.hpp"
#include "layer/launch/twin/workspace.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/quirks.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/analysis/disk_cache.hpp"
#include "layer/track/analysis/driver_environment.hpp"

namespace clvet::twin {
namespace {

constexpr std::chrono::seconds kPatience{2};

/// Tells a user at a terminal what the wait is for, if it lasts.
class ProgressLine {
 public:
  explicit ProgressLine(const std::string& kernel_name) {
    if (settings().quiet || isatty(STDERR_FILENO) == 0) return;
    start_own_thread([done = done_.get_future().share(), kernel_name] {
      if (done.wait_for(kPatience) == std::future_status::ready) return;
      print(fmt::format("clvet: building a checked copy of kernel '{}'; later runs take it from the cache\n",
                        kernel_name));
    });
  }
  ~ProgressLine() { done_.set_value(); }

 private:
  std::promise<void> done_;
};

// A binary loads faster than a cached build. Where it is slow to get, only default mode's small twins gain by it.
bool is_worth_storing(const CompilerTarget& target, const TwinRequest& request) {
  constexpr size_t kMaxSitesOfSmallTwin = 32;
  const bool is_small = settings().mode != Mode::deep && request.checked_sites.size() <= kMaxSitesOfSmallTwin;
  return is_small || !quirks::recompiles_to_give_binary(target.identity);
}

/// A twin of C++ for OpenCL is a module, and a driver may refuse that language for one.
std::string module_options(std::string_view options) {
  std::string kept;
  for (const std::string& option : split_options(code_options(options))) {
    kept += " " + (option.starts_with("-cl-std=") && option.find("++") != std::string::npos ? "" : option);
  }
  return kept;
}

using Built = OrUnchecked<Owned<cl_program>>;

class TwinBuilder {
 public:
  TwinBuilder(const Context& context, const Analysis& analysis, const TwinRequest& request,
              const std::vector<std::string>& units, bool is_spirv)
      : context_(context),
        request_(request),
        sources_(analysis.sources()),
        device_(analysis.target().device),
        units_(units),
        is_spirv_(is_spirv) {
    std::string inputs = sources_.link_options;
    for (size_t i = 0; i < units.size(); ++i) {
      inputs += '\0' + options(i) + sources_.units[i].driver_options.appended + '\0' + units[i];
    }
    key_ = cache_key("twin", {analysis.target().identity, inputs});
  }

  Owned<cl_program> from_cache() const {
    const std::optional<std::string> binary = cache_get(key_);
    if (!binary) return {};
    const size_t size = binary->size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
    Owned program =
        own(driver().clCreateProgramWithBinary(context_.id(), 1, &device_, &size, &bytes, nullptr, nullptr));
    const std::string given = units_.size() == 1 ? options(0) : "";
    if (!program || driver().clBuildProgram(program.get(), 1, &device_, given.c_str(), nullptr, nullptr) != CL_SUCCESS)
      return {};
    return program;
  }

  Built from_source() const { return units_.size() == 1 ? build() : compile_and_link(); }

  void store_binary(cl_program program) const {
    const auto devices = query_list<cl_device_id>(driver().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    const auto sizes = query_list<size_t>(driver().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const size_t index = std::ranges::find(devices, device_) - devices.begin();
    if (sizes.size() != devices.size() || index == devices.size() || sizes[index] == 0) return;
    // Not every driver skips a null entry, as it should.
    std::vector<std::string> binaries(sizes.size());
    std::vector<char*> places;
    for (size_t i = 0; i < sizes.size(); ++i) {
      binaries[i].resize(sizes[i]);
      places.push_back(binaries[i].data());
    }
    if (driver().clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(),
                                  nullptr) == CL_SUCCESS) {
      cache_put(key_, binaries[index]);
    }
  }

 private:
  Owned<cl_program> own(cl_program program) const { return Owned(program, Workspace::holders_of(context_)); }

  std::string options(size_t unit) const {
    std::string text = is_spirv_ ? module_options(sources_.units[unit].options)
                                 : quirks::kQuietBuildOption + code_options(sources_.units[unit].options);
    // A program of one unit that was linked is built in one step, which takes the linker's math options too.
    for (const std::string& option : split_options(units_.size() == 1 ? sources_.link_options : "")) {
      if (option.starts_with("-cl-")) text += " " + option;
    }
    if (request_.large_groups && text.find("maxrregcount") == std::string::npos) text += quirks::kRegisterLimitOption;
    return text;
  }

  Owned<cl_program> create(size_t unit) const {
    const char* text = units_[unit].data();
    const size_t length = units_[unit].size();
    if (is_spirv_) return own(driver().clCreateProgramWithIL(context_.id(), text, length, nullptr));
    return own(driver().clCreateProgramWithSource(context_.id(), 1, &text, &length, nullptr));
  }

  Unchecked failure_of(cl_int status, cl_program program) const {
    const std::string log =
        program != nullptr ? query_text(driver().clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG) : "";
    const size_t error = log.find("error");
    const bool is_explained = error != std::string::npos;
    return {Unchecked::Cause::twin_not_built,
            is_explained ? log.substr(error, log.find('\n', error) - error) : fmt::format("status {}", status)};
  }

  Built build() const {
    Owned program = create(0);
    const cl_int status =
        program ? driver().clBuildProgram(program.get(), 1, &device_, options(0).c_str(), nullptr, nullptr)
                : CL_OUT_OF_HOST_MEMORY;
    if (status != CL_SUCCESS) return failure_of(status, program.get());
    return program;
  }

  Built compile_and_link() const {
    std::vector<Owned<cl_program>> compiled;
    std::vector<cl_program> inputs;
    for (size_t unit = 0; unit < units_.size(); ++unit) {
      cl_program input = inputs.emplace_back(compiled.emplace_back(create(unit)).get());
      const cl_int status = input != nullptr ? driver().clCompileProgram(input, 1, &device_, options(unit).c_str(), 0,
                                                                         nullptr, nullptr, nullptr, nullptr)
                                             : CL_OUT_OF_HOST_MEMORY;
      if (status != CL_SUCCESS) return failure_of(status, input);
    }
    cl_int status = CL_SUCCESS;
    Owned linked = own(driver().clLinkProgram(context_.id(), 1, &device_, sources_.link_options.c_str(), inputs.size(),
                                              inputs.data(), nullptr, nullptr, &status));
    if (status != CL_SUCCESS) return failure_of(status, linked.get());
    return linked;
  }

  const Context& context_;
  const TwinRequest& request_;
  const Sources& sources_;
  cl_device_id device_;
  const std::vector<std::string>& units_;
  bool is_spirv_;
  std::string key_;
};

}  // namespace

OrUnchecked<Owned<cl_program>> build_twin(const Context& context, const Analysis& analysis, const TwinRequest& request,
                                          const std::vector<std::string>& units, bool is_spirv) {
  std::vector<std::string> texts = units;
  for (size_t unit = 0; !is_spirv && unit < units.size(); ++unit) {
    const auto undo = undo_driver_options(analysis.target().platform, analysis.sources().units[unit]);
    if (!undo) return Unchecked{Unchecked::Cause::twin_not_written, kDriverOptionsChanged};
    texts[unit].insert(0, *undo);
  }
  const TwinBuilder builder(context, analysis, request, texts, is_spirv);
  if (Owned<cl_program> program = builder.from_cache()) return program;
  const ProgressLine progress(request.kernel);
  Built built = builder.from_source();
  const auto* program = std::get_if<Owned<cl_program>>(&built);
  if (program != nullptr && is_worth_storing(analysis.target(), request)) builder.store_binary(program->get());
  return built;
}

}  // namespace clvet::twin
