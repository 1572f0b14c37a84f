#include "layer/model/unchecked.hpp"

#include <fmt/format.h>

namespace clvet {
namespace {

struct CauseWording {
  std::string_view id;
  std::string_view reason;  // "{}" stands for the detail
  std::string_view advice;
};

CauseWording wording_of(Unchecked::Cause cause) {
  constexpr std::string_view kReadDifferently =
      "look for a condition in the source that depends on the compiler, since clvet reads it differently from the "
      "driver";
  constexpr std::string_view kUseCoreSetters =
      "set its arguments with clSetKernelArg or clSetKernelArgSVMPointer in a test run";
  constexpr std::string_view kTryAnotherDriver = "run the test on another driver, such as PoCL";
  constexpr std::string_view kSeeNotes = "'clvet report --id not-checked' says which accesses, and why";
  constexpr std::string_view kMendEarlierErrors =
      "repair the failure of the launch, or of a command before it, and run again";

  using enum Unchecked::Cause;
  switch (cause) {
    case api_mode:
      return {"api-mode", "api mode checks no kernels", "use --mode default"};
    case not_selected:
      return {"not-selected", "--kernels does not name it", "name it in --kernels, or leave that option out"};
    case binary_without_source:
      return {"binary-without-source",
              "its program came from a binary whose source clvet never saw; if the application caches binaries, clear "
              "that cache once",
              "let it build from source under 'clvet run'; to keep its cache as it is, give it an empty one, which "
              "XDG_CACHE_HOME does for many programs"};
    case intermediate_language:
      return {"intermediate-language", "its program came from a module of SPIR-V that is larger than 256 MiB",
              "split the module, as DPC++ does with -fsycl-device-code-split=per_kernel"};
    case built_in:
      return {"built-in", "it is built into the device",
              "nothing can check its accesses; the calls around it are checked"};
    case linked_without_source:
      return {"linked-without-source", "a part of its program has no source that clvet saw",
              "compile every part from source under clvet, and not from a cached binary"};
    case made_out_of_sight:
      return {"made-out-of-sight", "its program was made out of clvet's sight",
              "start the program with 'clvet run', so that clvet sees its first OpenCL call"};
    case analysis_failed:
      return {"analysis-failed", "{}",
              "change what this names, if it is in the kernel's source or build options; 'clvet doctor' tests clvet's "
              "own compiler"};
    case kernel_not_in_source:
      return {"kernel-not-in-source", "clvet's reading of the source has no kernel of this name", kReadDifferently};
    case parameter_count:
      return {"parameter-count", "clvet and the driver count its parameters differently", kReadDifferently};
    case malformed_range:
      return {"malformed-range", "the driver accepted a launch that it should have refused",
              "correct the dimensions and sizes of the launch"};
    case argument_not_seen:
      return {"argument-not-seen", "{} was not set to a value of its type that clvet could see", kUseCoreSetters};
    case in_command_buffer:
      return {"in-command-buffer", "it runs in a command buffer, which clvet does not check",
              "enqueue it directly in a test run"};
    case arguments_changed:
      return {"arguments-changed", "its arguments were set again between its proof and its enqueue",
              "give each thread a kernel object of its own"};
    case twin_not_written:
      return {"twin-not-written", "no twin can be made of it, since {}",
              "write that construct in another way, if the kernel is yours"};
    case twin_not_built:
      return {"twin-not-built", "the driver could not build its twin ({})", kTryAnotherDriver};
    case twin_checks_nothing:
      return {"twin-checks-nothing", "a twin could check none of its accesses", kSeeNotes};
    case set_up_by_extension:
      return {"set-up-by-extension", "it was set up through an extension that a twin cannot be given", kUseCoreSetters};
    case no_twin_kernel:
      return {"no-twin-kernel", "the driver would not make a kernel of its twin", kTryAnotherDriver};
    case no_room_for_tables:
      return {"no-room-for-tables", "the device has no room for its twin's tables",
              "use smaller buffers, or a device with more memory, for a test run"};
    case twin_refused:
      return {"twin-refused", "the driver refused to launch its twin (status {})",
              "try a smaller work-group, since a twin may need more of the device than its kernel"};
    case report_unreadable:
      return {"report-unreadable", "its twin's report could not be read", kMendEarlierErrors};
    case launch_failed:
      return {"launch-failed", "the launch ended in an error", kMendEarlierErrors};
    case never_waited_for:
      return {"never-waited-for", "the application never waited for the launch, so its twin's report was not read",
              "call clFinish before the context is released or the program ends"};
    case partly_checked:
      return {"partly-checked", "its twin could check only some of its accesses", kSeeNotes};
  }
  return {.id = "unknown", .reason = "{}"};
}

}  // namespace

std::string Unchecked::text() const { return fmt::format(fmt::runtime(wording_of(cause).reason), detail); }
std::string_view Unchecked::advice() const { return wording_of(cause).advice; }
std::string_view Unchecked::id() const { return wording_of(cause).id; }

}  // namespace clvet
