#include "checks/calls/common/arguments.hpp"
#include "checks/calls/common/rule.hpp"
#include "layer/model/events/driver_answers.hpp"

namespace clvet::checks::api_error {
namespace {

/// Says what an error most likely means, given that the other checks found nothing wrong with the call.
struct Meaning {
  std::string_view calls;
  cl_int code;
  std::string_view text;
};

// The first match counts. These are the conditions that only the driver can decide, and docs/coverage.md lists them.
constexpr Meaning kMeanings[] = {
    {"clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR, "the loader found no driver; see /etc/OpenCL/vendors"},
    {"clGetDeviceIDs clCreateContextFromType", CL_DEVICE_NOT_FOUND,
     "the platform has no device of this type, which is normal in a search"},
    {"clGetPlatformInfo clGetDeviceIDs clCreateContext*", CL_INVALID_PLATFORM,
     "no platform was named, and the loader would not choose one"},
    {"clCreateContext*", CL_DEVICE_NOT_AVAILABLE, "the device is switched off, or another process holds it"},
    {"clCreateSubDevices", CL_DEVICE_PARTITION_FAILED, "the device cannot be split any further in this way"},
    {"clCreateContext* clCreate*WithProperties", CL_INVALID_PROPERTY,
     "the driver rejects the value of an extension's property"},
    {"clCreateCommandQueue*", CL_INVALID_QUEUE_PROPERTIES, "the device cannot combine these properties"},
    {"clSVMAlloc", CL_SUCCESS, "there is not enough memory, or the driver cannot give this alignment"},
    {"clCreateImage* clEnqueue*Image* clEnqueueNDRangeKernel clEnqueueTask", CL_IMAGE_FORMAT_NOT_SUPPORTED,
     "the device lacks the format for this kind of access"},
    {"clCreateImage*", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
     "the driver does not know the format, or cannot view the source image in it"},
    {"clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueFillBuffer clEnqueueSVMMem*",
     CL_INVALID_VALUE, "some drivers refuse a size of 0, although it is legal"},
    {"clEnqueueMap*", CL_MAP_FAILURE, "there is no room for the mapping in the host's address space"},
    {"clGetKernelArgInfo", CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
     "the program was not built from source with -cl-kernel-arg-info"},
    {"clGetEventProfilingInfo", CL_PROFILING_INFO_NOT_AVAILABLE,
     "the command failed, or the driver keeps no times for its kind"},
    {"clGet*Info", CL_INVALID_VALUE,
     "the query belongs to an extension or a version that the driver lacks, which is normal in probing"},
    {"clCreateProgramWithBinary clBuildProgram", CL_INVALID_BINARY,
     "the binary is damaged, or comes from another device or version of the driver"},
    {"clCreateProgramWithIL", CL_INVALID_VALUE, "the module is malformed, or too new for the device"},
    {"clSetProgramSpecializationConstant", CL_INVALID_SPEC_ID, "the module has no constant with this id"},
    {"clSetProgramSpecializationConstant", CL_INVALID_VALUE, "the constant has another size in the module"},
    {"clSetProgramReleaseCallback clSetCommandQueueProperty", CL_INVALID_OPERATION,
     "the driver does not support this deprecated call"},
    {"clBuildProgram clCompileProgram", CL_INVALID_OPERATION, "an earlier build of the program has not ended"},
    {"clLinkProgram", CL_INVALID_OPERATION,
     "a compile has not ended, or only some inputs are compiled for one of the devices"},
    {"clCreateKernel*", CL_INVALID_KERNEL_DEFINITION, "the kernel's parameters differ between its devices"},
    {"clSetKernelArg", CL_MAX_SIZE_RESTRICTION_EXCEEDED, "the argument is larger than the SPIR-V module allows"},
    {"clEnqueueNDRangeKernel clEnqueueTask", CL_OUT_OF_RESOURCES,
     "the kernel needs too many registers, images or samplers, or an earlier kernel has crashed the device"},
    {"clWaitForEvents clEnqueueRead* clEnqueueWrite* clEnqueueMap* clEnqueueSVMM*",
     CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a command that it waited for has failed"},
    {"clCreate*Buffer* clCreateImage* clCreatePipe clEnqueue*", CL_MEM_OBJECT_ALLOCATION_FAILURE,
     "the device is out of memory; many drivers allocate a buffer only when it is first used"},
    {"clFinish clFlush clWaitForEvents clEnqueue*", CL_INVALID_COMMAND_QUEUE,
     "some drivers say this after an earlier kernel has crashed the device"},
    {"*", CL_OUT_OF_RESOURCES, "the device is out of resources, or an earlier kernel has crashed it"},
    {"*", CL_OUT_OF_HOST_MEMORY, "the driver is out of host memory"},
};

std::string_view meaning_of(CallId call, cl_int code) {
  for (const Meaning& meaning : kMeanings) {
    if (meaning.code == code && names_call(meaning.calls, call)) return meaning.text;
  }
  return "clvet found no broken rule, so the driver may be stricter than the specification, or lack a feature";
}

void on_unexplained(const driver_queries::FailureUnexplained& failure, const State&, Findings& out) {
  const CallFrame& frame = failure.frame;
  const std::string_view call = frame.extension_name != nullptr ? frame.extension_name : name_of(frame.id);
  const std::string query = find_argument(frame, "param_name") ? " for " + describe_query(frame) : "";
  const std::string result = frame.status == CL_SUCCESS ? "NULL" : describe_error(frame.status);
  Finding& finding = out.add("{} returned {}{}", call, result, query).distinguish(result + query);
  finding.detail("likely meaning: {}", frame.id == CallId::extension ? "the extension's specification has it"
                                                                     : meaning_of(frame.id, frame.status));
}

void on_command_failed(const CommandFailed& failed, const State&, Findings& out) {
  out.add("the command of {} ({}) ended with {}", failed.event.describe(), name_of(failed.event.made.call),
          describe_error(failed.status))
      .detail("likely meaning: {}", failed.status == CL_OUT_OF_RESOURCES
                                        ? "the kernel crashed the device, or needs too many resources"
                                        : "it failed on the device, or an event that it waited for was set to an error")
      .about(failed.event);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_unexplained);
  listener.on(on_command_failed);
}

}  // namespace clvet::checks::api_error
