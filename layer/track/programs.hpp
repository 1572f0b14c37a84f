// Tracks programs and their builds.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::track {

void record(const call::CreateProgramWithSource& call, cl_program program);
void record(const call::CreateProgramWithBinary& call, cl_program program);
void record(const call::CreateProgramWithIL& call, cl_program program);
void record(const call::CreateProgramWithILKHR& call, cl_program program);
void record(const call::SetProgramSpecializationConstant& call, cl_int);
void record(const call::CreateProgramWithBuiltInKernels& call, cl_program program);

/// Keeps the source of each binary that the application takes, in case it comes back without it.
void record(const call::GetProgramInfo& call, cl_int);

// Each starts the analysis, forwards the call, and records the outcome now or when the driver calls back.
cl_int forward(call::BuildProgram call, const Dispatch& next);
cl_int forward(call::CompileProgram call, const Dispatch& next);
cl_program forward(call::LinkProgram call, const Dispatch& next);

}  // namespace clvet::track
