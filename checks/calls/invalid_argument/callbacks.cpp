// These rules cover callbacks and their data.
#include "checks/calls/common/shared_rules.hpp"

namespace clvet::checks::invalid_argument::callbacks {
namespace {

constexpr Rule kDataNeedsCallback{"clCreateContext* clBuildProgram clCompileProgram clLinkProgram", CL_INVALID_VALUE,
                                  "user_data must be NULL when there is no callback"};
constexpr Rule kCallbackGiven{"clSet*Callback", CL_INVALID_VALUE, "the callback must be a function"};
constexpr Rule kCallbackStatus{"clSetEventCallback", CL_INVALID_VALUE,
                               "a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE"};

template <class Call>
void on_optional(const Call& call, const State&, Findings& out) {
  if (call.pfn_notify == nullptr && call.user_data != nullptr) {
    report(out, kDataNeedsCallback, "pfn_notify is NULL, but user_data is not");
  }
}

template <class Call>
void on_required(const Call& call, const State&, Findings& out) {
  require_pointer(out, kCallbackGiven, "pfn_notify", call.pfn_notify);
}

void on_event_callback(const call::SetEventCallback& call, const State&, Findings& out) {
  const cl_int status = call.command_exec_callback_type;
  if (status >= CL_COMPLETE && status <= CL_SUBMITTED) return;
  report(out, kCallbackStatus, "command_exec_callback_type is {}", describe_constant("status", status))
      .advise("a callback for CL_COMPLETE also runs when the command fails");
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_optional<call::CreateContext>);
  listener.on(on_optional<call::CreateContextFromType>);
  listener.on(on_optional<call::BuildProgram>);
  listener.on(on_optional<call::CompileProgram>);
  listener.on(on_optional<call::LinkProgram>);
  listener.on(on_required<call::SetContextDestructorCallback>);
  listener.on(on_required<call::SetMemObjectDestructorCallback>);
  listener.on(on_required<call::SetProgramReleaseCallback>);
  listener.on(on_required<call::SetEventCallback>);
  listener.on(on_event_callback);
}

}  // namespace clvet::checks::invalid_argument::callbacks
