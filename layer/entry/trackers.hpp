// Declares what the layer records of each call. A call that is missing here does not compile, and neither does a hook
// with the wrong signature. layer/track/tracker.hpp says when each hook runs.
#pragma once

#include <type_traits>

#include "layer/entry/command_buffer_enqueue.hpp"
#include "layer/entry/extensions.hpp"
#include "layer/entry/mutable_dispatch.hpp"
#include "layer/entry/recording.hpp"
#include "layer/launch/accesses.hpp"
#include "layer/launch/snapshot.hpp"
#include "layer/launch/submit.hpp"
#include "layer/track/callbacks.hpp"
#include "layer/track/command_buffers.hpp"
#include "layer/track/commands.hpp"
#include "layer/track/contexts.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/effects.hpp"
#include "layer/track/extensions.hpp"
#include "layer/track/kernel_arguments.hpp"
#include "layer/track/kernels.hpp"
#include "layer/track/lifetimes.hpp"
#include "layer/track/memory.hpp"
#include "layer/track/programs.hpp"
#include "layer/track/refusals.hpp"
#include "layer/track/tracker.hpp"
#include "layer/track/waits.hpp"

namespace clvet::track {

template <class Call>
struct Declared {
  static_assert(!std::is_same_v<Call, Call>, "this call has no tracker: add it to layer/entry/trackers.hpp");
};

#define CLVET_DECLARE(Kind, name, ...)                       \
  template <>                                                \
  struct Declared<call::name> {                              \
    static constexpr Kind<call::name> kTracker{__VA_ARGS__}; \
  }
#define CLVET_TRACK(name, ...) CLVET_DECLARE(CallTracker, name, __VA_ARGS__)
#define CLVET_TRACK_COMMAND(name, ...) CLVET_DECLARE(CommandTracker, name, __VA_ARGS__)
#define CLVET_TRACK_RECORDING(name, ...) \
  CLVET_TRACK(name, __VA_ARGS__);        \
  CLVET_TRACK(name##_0_9_5, __VA_ARGS__)
#define CLVET_PASS_THROUGH(name) CLVET_DECLARE(CallTracker, name, )

// These calls concern platforms, devices, contexts, queues and samplers.
CLVET_TRACK(GetPlatformIDs, .record = record);
CLVET_TRACK(GetDeviceIDs, .record = record);
CLVET_TRACK(CreateSubDevices, .record = record);
CLVET_TRACK(CreateContext, .refusal = refusal, .record = record);
CLVET_TRACK(CreateContextFromType, .refusal = refusal, .record = record);
CLVET_TRACK(CreateCommandQueue, .record = record);
CLVET_TRACK(CreateCommandQueueWithProperties, .record = record);
CLVET_TRACK(SetCommandQueueProperty, .record = record);
CLVET_TRACK(CreateSampler, .record = record);
CLVET_TRACK(CreateSamplerWithProperties, .record = record);

// These calls concern memory.
CLVET_TRACK(CreateBuffer, .record = record);
CLVET_TRACK(CreateBufferWithProperties, .record = record);
CLVET_TRACK(CreateSubBuffer, .record = record);
CLVET_TRACK(CreateImage, .refusal = refusal, .record = record);
CLVET_TRACK(CreateImageWithProperties, .refusal = refusal, .record = record);
CLVET_TRACK(CreateImage2D, .record = record);
CLVET_TRACK(CreateImage3D, .record = record);
CLVET_TRACK(CreatePipe, .record = record);
CLVET_TRACK(SVMAlloc, .record = record);
CLVET_TRACK(SVMFree, .begin = begin);

// These calls concern programs and kernels.
CLVET_TRACK(CreateProgramWithSource, .record = record);
CLVET_TRACK(CreateProgramWithBinary, .record = record);
CLVET_TRACK(CreateProgramWithIL, .record = record);
CLVET_TRACK(CreateProgramWithILKHR, .record = record);
CLVET_TRACK(SetProgramSpecializationConstant, .record = record);
CLVET_TRACK(CreateProgramWithBuiltInKernels, .record = record);
CLVET_TRACK(BuildProgram, .forward = forward);
CLVET_TRACK(CompileProgram, .forward = forward);
CLVET_TRACK(LinkProgram, .forward = forward);
CLVET_TRACK(CreateKernel, .record = record);
CLVET_TRACK(CreateKernelsInProgram, .record = record);
CLVET_TRACK(CloneKernel, .record = record);
CLVET_TRACK(GetKernelSuggestedLocalWorkSize, .forward = forward);
CLVET_TRACK(SetKernelExecInfo, .record = record);
CLVET_TRACK(SetKernelArg, .argument_handle = handle_in_argument, .refusal = refusal, .begin = begin_argument,
            .record_outcome = record_outcome);
CLVET_TRACK(SetKernelArgSVMPointer, .begin = begin_argument, .record_outcome = record_outcome);

// These calls concern events, waits and callbacks.
CLVET_TRACK(CreateUserEvent, .record = record);
CLVET_TRACK(SetUserEventStatus, .begin = begin);
CLVET_TRACK(Finish, .add_awaited = add_awaited);
CLVET_TRACK(WaitForEvents, .add_awaited = add_awaited);
CLVET_TRACK(SetEventCallback, .forward = forward);
CLVET_TRACK(SetMemObjectDestructorCallback, .forward = forward);
CLVET_TRACK(SetContextDestructorCallback, .forward = forward);
CLVET_TRACK(SetProgramReleaseCallback, .forward = forward);

// These calls retain and release objects.
CLVET_TRACK(RetainDevice, .begin = retain);
CLVET_TRACK(RetainDeviceEXT, .begin = retain);
CLVET_TRACK(RetainContext, .begin = retain);
CLVET_TRACK(RetainCommandQueue, .begin = retain);
CLVET_TRACK(RetainMemObject, .begin = retain);
CLVET_TRACK(RetainSampler, .begin = retain);
CLVET_TRACK(RetainProgram, .begin = retain);
CLVET_TRACK(RetainKernel, .begin = retain);
CLVET_TRACK(RetainEvent, .begin = retain);
CLVET_TRACK(ReleaseDevice, .begin = release);
CLVET_TRACK(ReleaseDeviceEXT, .begin = release);
CLVET_TRACK(ReleaseContext, .begin = release);
CLVET_TRACK(ReleaseCommandQueue, .begin = release);
CLVET_TRACK(ReleaseMemObject, .begin = release);
CLVET_TRACK(ReleaseSampler, .begin = release);
CLVET_TRACK(ReleaseProgram, .begin = release);
CLVET_TRACK(ReleaseKernel, .begin = release);
CLVET_TRACK(ReleaseEvent, .begin = release);

// These queries hand out a handle or a binary, or show that a command is complete.
CLVET_TRACK(GetDeviceInfo, .record = record_query);
CLVET_TRACK(GetContextInfo, .record = record_query);
CLVET_TRACK(GetCommandQueueInfo, .record = record_query);
CLVET_TRACK(GetMemObjectInfo, .record = record_query);
CLVET_TRACK(GetImageInfo, .record = record_query);
CLVET_TRACK(GetSamplerInfo, .record = record_query);
CLVET_TRACK(GetKernelInfo, .record = record_query);
CLVET_TRACK(GetProgramInfo, .record = record);
CLVET_TRACK(GetEventInfo, .record = record);
CLVET_TRACK(GetEventProfilingInfo, .record = record);

// These calls launch kernels.
CLVET_TRACK_COMMAND(EnqueueNDRangeKernel, .snapshot = launch::snapshot, .describe = launch::describe,
                    .submit = launch::submit);
CLVET_TRACK_COMMAND(EnqueueTask, .snapshot = launch::snapshot, .describe = launch::describe, .submit = launch::submit);

// These calls enqueue the other commands.
CLVET_TRACK_COMMAND(EnqueueReadBuffer, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueWriteBuffer, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueCopyBuffer, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueFillBuffer, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueReadBufferRect, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueWriteBufferRect, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueCopyBufferRect, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueReadImage, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueWriteImage, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueCopyImage, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueFillImage, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueCopyImageToBuffer, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueCopyBufferToImage, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueMapBuffer, .describe = describe, .locate_mapping = locate_mapping);
CLVET_TRACK_COMMAND(EnqueueMapImage, .describe = describe, .locate_mapping = locate_mapping);
CLVET_TRACK_COMMAND(EnqueueSVMMap, .describe = describe, .locate_mapping = locate_mapping);
CLVET_TRACK_COMMAND(EnqueueUnmapMemObject, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueSVMUnmap, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueSVMMemcpy, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueSVMMemFill, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueSVMMigrateMem, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueSVMFree, .describe = describe, .submit = submit);
CLVET_TRACK_COMMAND(EnqueueNativeKernel, .describe = describe, .submit = submit);
CLVET_TRACK_COMMAND(EnqueueMarker, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueMarkerWithWaitList, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueBarrier, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueBarrierWithWaitList, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueWaitForEvents, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueMigrateMemObjects, .describe = no_effects);

// These calls concern objects of graphics APIs.
CLVET_TRACK(CreateFromGLBuffer, .record = discover_result<ObjectType::memory>);
CLVET_TRACK(CreateFromGLTexture, .record = discover_result<ObjectType::memory>);
CLVET_TRACK(CreateFromGLTexture2D, .record = discover_result<ObjectType::memory>);
CLVET_TRACK(CreateFromGLTexture3D, .record = discover_result<ObjectType::memory>);
CLVET_TRACK(CreateFromGLRenderbuffer, .record = discover_result<ObjectType::memory>);
CLVET_TRACK(CreateFromEGLImageKHR, .record = discover_result<ObjectType::memory>);
CLVET_TRACK(CreateEventFromGLsyncKHR, .record = discover_result<ObjectType::event>);
CLVET_TRACK(CreateEventFromEGLSyncKHR, .record = discover_result<ObjectType::event>);
CLVET_TRACK_COMMAND(EnqueueAcquireGLObjects, .describe = no_effects);
CLVET_TRACK_COMMAND(EnqueueReleaseGLObjects, .describe = no_effects);
CLVET_TRACK_COMMAND(EnqueueAcquireEGLObjectsKHR, .describe = no_effects);
CLVET_TRACK_COMMAND(EnqueueReleaseEGLObjectsKHR, .describe = no_effects);

// These calls concern unified shared memory and device addresses.
CLVET_TRACK(HostMemAllocINTEL, .record = record);
CLVET_TRACK(DeviceMemAllocINTEL, .record = record);
CLVET_TRACK(SharedMemAllocINTEL, .record = record);
CLVET_TRACK(MemFreeINTEL, .begin = begin);
CLVET_TRACK(MemBlockingFreeINTEL, .add_awaited = add_awaited, .begin = begin);
CLVET_TRACK(CreateBufferWithPropertiesINTEL, .record = record);
CLVET_TRACK(SetKernelArgMemPointerINTEL, .begin = begin_argument, .record_outcome = record_outcome);
CLVET_TRACK(SetKernelArgDevicePointerEXT, .begin = begin_argument, .record_outcome = record_outcome);
CLVET_TRACK_COMMAND(EnqueueMemcpyINTEL, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueMemFillINTEL, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueMemsetINTEL, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueMigrateMemINTEL, .describe = describe);
CLVET_TRACK_COMMAND(EnqueueMemAdviseINTEL, .describe = describe);

// These calls concern command buffers.
CLVET_TRACK(CreateCommandBufferKHR, .record = record);
CLVET_TRACK(FinalizeCommandBufferKHR, .record = record);
CLVET_TRACK(RetainCommandBufferKHR, .record = record);
CLVET_TRACK(ReleaseCommandBufferKHR, .forward = forward);
CLVET_TRACK(EnqueueCommandBufferKHR, .forward = enqueue_command_buffer);
CLVET_TRACK(UpdateMutableCommandsKHR, .forward = update_commands);
CLVET_TRACK(CommandNDRangeKernelKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandBarrierWithWaitListKHR, .record = record_barrier);
CLVET_TRACK_RECORDING(CommandCopyBufferKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandCopyBufferRectKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandCopyBufferToImageKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandCopyImageKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandCopyImageToBufferKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandFillBufferKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandFillImageKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandSVMMemcpyKHR, .forward = record_command);
CLVET_TRACK_RECORDING(CommandSVMMemFillKHR, .forward = record_command);

// These calls belong to other extensions.
CLVET_TRACK(GetExtensionFunctionAddress, .forward = look_up_extension);
CLVET_TRACK(GetExtensionFunctionAddressForPlatform, .forward = look_up_extension);
CLVET_TRACK(CreateCommandQueueWithPropertiesKHR, .forward = forward_unmodelled,
            .record = discover_result<ObjectType::queue>);
CLVET_TRACK(CreateBufferNV, .forward = forward_unmodelled, .record = discover_result<ObjectType::memory>);
CLVET_TRACK(UnknownExtension, .forward = forward, .record = record);

// These change nothing that the layer models. Their handles and arguments are still checked.
CLVET_PASS_THROUGH(Flush);
CLVET_PASS_THROUGH(UnloadCompiler);
CLVET_PASS_THROUGH(UnloadPlatformCompiler);
CLVET_PASS_THROUGH(SetDefaultDeviceCommandQueue);
CLVET_PASS_THROUGH(GetPlatformInfo);
CLVET_PASS_THROUGH(GetSupportedImageFormats);
CLVET_PASS_THROUGH(GetPipeInfo);
CLVET_PASS_THROUGH(GetProgramBuildInfo);
CLVET_PASS_THROUGH(GetKernelArgInfo);
CLVET_PASS_THROUGH(GetKernelWorkGroupInfo);
CLVET_PASS_THROUGH(GetKernelSubGroupInfo);
CLVET_PASS_THROUGH(GetKernelSubGroupInfoKHR);
CLVET_PASS_THROUGH(GetKernelSuggestedLocalWorkSizeKHR);
CLVET_PASS_THROUGH(GetMemAllocInfoINTEL);
CLVET_PASS_THROUGH(GetDeviceAndHostTimer);
CLVET_PASS_THROUGH(GetHostTimer);
CLVET_PASS_THROUGH(GetGLObjectInfo);
CLVET_PASS_THROUGH(GetGLTextureInfo);
CLVET_PASS_THROUGH(GetGLContextInfoKHR);

// The devices that it makes are adopted at their first use.
CLVET_PASS_THROUGH(CreateSubDevicesEXT);

#undef CLVET_PASS_THROUGH
#undef CLVET_TRACK_RECORDING
#undef CLVET_TRACK_COMMAND
#undef CLVET_TRACK
#undef CLVET_DECLARE

}  // namespace clvet::track
