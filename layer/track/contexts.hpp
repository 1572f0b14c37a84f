// Platforms, devices, contexts, queues and samplers.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::track {

void succeeded(const call::GetPlatformIDs& call, cl_int);
void succeeded(const call::GetDeviceIDs& call, cl_int);
void succeeded(const call::CreateSubDevices& call, cl_int);
void succeeded(const call::CreateContext& call, cl_context context);
void succeeded(const call::CreateContextFromType& call, cl_context context);
void succeeded(const call::CreateCommandQueue& call, cl_command_queue queue);
void succeeded(const call::CreateCommandQueueWithProperties& call, cl_command_queue queue);
void succeeded(const call::SetCommandQueueProperty& call, cl_int);
void succeeded(const call::CreateSampler& call, cl_sampler sampler);
void succeeded(const call::CreateSamplerWithProperties& call, cl_sampler sampler);

}  // namespace clvet::track
