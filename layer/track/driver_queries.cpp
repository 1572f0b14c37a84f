// Asks the driver on behalf of the checks. All but image formats are asked only after a failure.
#include "layer/track/driver_queries.hpp"

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "layer/model/events/driver_answers.hpp"
#include "layer/model/query_calls.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/safe_memory.hpp"
#include "layer/track/target_builds.hpp"

namespace clvet::driver_queries {
namespace {

bool is_unexplained_failure(const CallFrame& frame) {
  const bool failed = frame.status != CL_SUCCESS || (frame.id == CallId::SVMAlloc && frame.result == 0);
  return failed && !frame.refused && !frame.explained;
}

std::vector<cl_image_format> read_formats(cl_context context, cl_mem_object_type type) {
  std::vector<cl_image_format> all;
  for (const cl_mem_flags access : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE}) {
    cl_uint count = 0;
    if (driver().clGetSupportedImageFormats(context, access, type, 0, nullptr, &count) != CL_SUCCESS) return {};
    if (count == 0) continue;
    std::vector<cl_image_format> some(count);
    if (driver().clGetSupportedImageFormats(context, access, type, count, some.data(), nullptr) != CL_SUCCESS) {
      return {};
    }
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

void learn_formats(cl_context handle, cl_mem_object_type type) {
  if (type < CL_MEM_OBJECT_IMAGE2D || type > CL_MEM_OBJECT_IMAGE1D_BUFFER) return;
  std::shared_ptr<const Context> context;
  {
    const LockedState state;
    context = state->share<Context>(handle);
    if (!context || context->attached.get<ImageFormats>().by_type.contains(type)) return;
    if (std::ranges::none_of(context->devices, [](const auto& device) { return device->limits.images; })) return;
  }
  std::vector<cl_image_format> formats = read_formats(handle, type);
  const LockedState lock;
  context->attached.get<ImageFormats>().by_type.emplace(type, std::move(formats));
}

template <class Call>
void before_image(Entering<Call>& entering) {
  const Call& call = entering.call;
  if constexpr (requires { call.image_desc; }) {
    if (const auto type = try_read<cl_mem_object_type>(call.image_desc)) learn_formats(call.context, *type);
  } else {
    learn_formats(call.context, Call::kId == CallId::CreateImage2D ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D);
  }
}

std::optional<std::vector<std::string>> read_kernel_names(const Program& program) {
  const auto get_info = driver().clGetProgramInfo;
  const std::optional<size_t> count = query<size_t>(get_info, program.id(), CL_PROGRAM_NUM_KERNELS);
  if (!count) return std::nullopt;
  std::vector<std::string> names;
  if (*count == 0) return names;
  const std::string list = query_text(get_info, program.id(), CL_PROGRAM_KERNEL_NAMES);
  for (const std::string_view name : split(list, ';')) {
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

template <class Call>
void after_kernels(Returned<Call>& returned) {
  if (!is_unexplained_failure(returned.frame)) return;
  const auto program = LockedState()->share<Program>(returned.call.program);
  if (!program) return;
  const bool is_built = returned.frame.status != CL_INVALID_PROGRAM_EXECUTABLE;
  check_and_report(KernelsRefused{returned.frame, *program, is_built ? read_kernel_names(*program) : std::nullopt});
}

/// Returns the size that a refused query needs, or nothing when a lack of room was not the cause.
template <class Call>
std::optional<size_t> size_beyond_room(Call call) {
  const size_t room = std::exchange(call.param_value_size, 0);
  size_t needed = 0;
  call.param_value = nullptr;
  call.param_value_size_ret = &needed;
  if (call.forward(driver()) != CL_SUCCESS || needed <= room) return std::nullopt;
  return needed;
}

template <class Call>
void after_query(Returned<Call>& returned) {
  const Call& call = returned.call;
  const CallFrame& frame = returned.frame;
  if (call.param_value == nullptr || frame.refused || frame.explained) return;
  std::optional<size_t> needed;
  if (frame.status == CL_SUCCESS) needed = *call.param_value_size_ret;
  if (frame.status == CL_INVALID_VALUE) needed = size_beyond_room(call);
  if (!needed || needed == call.param_value_size) return;
  check_and_report(SizeDiffers{frame, call.param_name, call.param_value, call.param_value_size, *needed});
}

void after_any_call(CallLeft& left) {
  if (is_unexplained_failure(left.frame)) check_and_report(FailureUnexplained{left.frame});
}

template <class... Calls>
void observe_queries(CallList<Calls...>) {
  (observe(after_query<Calls>), ...);
}

}  // namespace

void install() {
  observe(before_image<call::CreateImage>);
  observe(before_image<call::CreateImageWithProperties>);
  observe(before_image<call::CreateImage2D>);
  observe(before_image<call::CreateImage3D>);
  observe(after_kernels<call::CreateKernel>);
  observe(after_kernels<call::CreateKernelsInProgram>);
  observe_queries(QueryCalls{});
  observe(after_any_call);
  target_builds::install();
}

}  // namespace clvet::driver_queries
