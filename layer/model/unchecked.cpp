#include "layer/model/unchecked.hpp"

namespace clvet {

std::string Unchecked::text() const {
  switch (cause) {
    case Cause::api_mode:
      return "api mode checks no kernels";
    case Cause::not_selected:
      return "--kernels does not name it";
    case Cause::binary_without_source:
      return "its program came from a binary whose source clvet never saw; if the application caches binaries, clear "
             "that cache once";
    case Cause::intermediate_language:
      return "its program came from SPIR-V, with no source";
    case Cause::built_in:
      return "it is built into the device";
    case Cause::linked_without_source:
      return "a part of its program has no source that clvet saw";
    case Cause::made_out_of_sight:
      return "its program was made out of clvet's sight";
    case Cause::analysis_failed:
      return detail;
    case Cause::kernel_not_in_source:
      return "clvet's reading of the source has no kernel of this name";
    case Cause::parameter_count:
      return "clvet and the driver count its parameters differently";
    case Cause::malformed_range:
      return "the driver accepted a launch that it should have refused";
    case Cause::argument_not_seen:
      return detail + " was not set to a value of its type that clvet could see";
    case Cause::arguments_changed:
      return "its arguments were set again between its proof and its enqueue";
    case Cause::twin_not_written:
      return "no twin can be made of it, since " + detail;
    case Cause::twin_not_built:
      return "the driver could not build its twin (" + detail + ")";
    case Cause::twin_checks_nothing:
      return "a twin could check none of its accesses";
    case Cause::set_up_by_extension:
      return "it was set up through an extension that a twin cannot be given";
    case Cause::no_twin_kernel:
      return "the driver would not make a kernel of its twin";
    case Cause::no_room_for_tables:
      return "the device has no room for its twin's tables";
    case Cause::twin_refused:
      return "the driver refused to launch its twin (status " + detail + ")";
    case Cause::report_unreadable:
      return "its twin's report could not be read";
    case Cause::launch_failed:
      return "the launch ended in an error";
    case Cause::never_waited_for:
      return "the application never waited for the launch, so its twin's report was not read";
  }
  return detail;
}

}  // namespace clvet
