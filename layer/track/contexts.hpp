// Tracks platforms, devices, contexts, queues and samplers.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::track {

void record(const call::GetPlatformIDs& call, cl_int);
void record(const call::GetDeviceIDs& call, cl_int);
void record(const call::CreateSubDevices& call, cl_int);
void record(const call::CreateContext& call, cl_context context);
void record(const call::CreateContextFromType& call, cl_context context);
void record(const call::CreateCommandQueue& call, cl_command_queue queue);
void record(const call::CreateCommandQueueWithProperties& call, cl_command_queue queue);
void record(const call::SetCommandQueueProperty& call, cl_int);
void record(const call::CreateSampler& call, cl_sampler sampler);
void record(const call::CreateSamplerWithProperties& call, cl_sampler sampler);

}  // namespace clvet::track
