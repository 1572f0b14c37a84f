#include "checks/portability/breaches.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "common/api/names.hpp"

namespace clvet::checks::not_portable {
namespace {

struct Question {
  Topic topic;
  cl_uint name;
  std::string_view group = "cl_device_info";
};

// clGetSupportedImageFormats takes no name.
constexpr cl_uint kImageFormats = 0;

constexpr auto kQuestions = std::to_array<Question>({
    {Topic::group_size, CL_DEVICE_MAX_WORK_GROUP_SIZE},
    {Topic::group_size, CL_DEVICE_MAX_WORK_ITEM_SIZES},
    {Topic::group_size, CL_KERNEL_WORK_GROUP_SIZE, "cl_kernel_work_group_info"},
    {Topic::uneven_groups, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT},
    {Topic::local_memory, CL_DEVICE_LOCAL_MEM_SIZE},
    {Topic::constant_memory, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE},
    {Topic::constant_arguments, CL_DEVICE_MAX_CONSTANT_ARGS},
    {Topic::parameter_size, CL_DEVICE_MAX_PARAMETER_SIZE},
    {Topic::allocation, CL_DEVICE_MAX_MEM_ALLOC_SIZE},
    {Topic::doubles, CL_DEVICE_EXTENSIONS},
    {Topic::doubles, CL_DEVICE_EXTENSIONS_WITH_VERSION},
    {Topic::doubles, CL_DEVICE_DOUBLE_FP_CONFIG},
    {Topic::doubles, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE},
    {Topic::doubles, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE},
    {Topic::halves, CL_DEVICE_EXTENSIONS},
    {Topic::halves, CL_DEVICE_EXTENSIONS_WITH_VERSION},
    {Topic::halves, CL_DEVICE_HALF_FP_CONFIG},
    {Topic::halves, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF},
    {Topic::halves, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF},
    {Topic::extension, CL_DEVICE_EXTENSIONS},
    {Topic::extension, CL_DEVICE_EXTENSIONS_WITH_VERSION},
    {Topic::extension, CL_DEVICE_OPENCL_C_FEATURES},
    {Topic::language, CL_DEVICE_OPENCL_C_VERSION},
    {Topic::language, CL_DEVICE_OPENCL_C_ALL_VERSIONS},
    {Topic::language, CL_DEVICE_VERSION},
    {Topic::version, CL_DEVICE_VERSION},
    {Topic::version, CL_DEVICE_NUMERIC_VERSION},
    {Topic::version, CL_PLATFORM_VERSION, "cl_platform_info"},
    {Topic::version, CL_PLATFORM_NUMERIC_VERSION, "cl_platform_info"},
    {Topic::svm, CL_DEVICE_SVM_CAPABILITIES},
    {Topic::images, CL_DEVICE_IMAGE_SUPPORT},
    {Topic::images, kImageFormats},
    {Topic::image_arguments, CL_DEVICE_MAX_READ_IMAGE_ARGS},
    {Topic::image_arguments, CL_DEVICE_MAX_WRITE_IMAGE_ARGS},
    {Topic::image_size, CL_DEVICE_IMAGE2D_MAX_WIDTH},
    {Topic::image_size, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
    {Topic::image_size, CL_DEVICE_IMAGE3D_MAX_WIDTH},
    {Topic::image_size, CL_DEVICE_IMAGE3D_MAX_HEIGHT},
    {Topic::image_size, CL_DEVICE_IMAGE3D_MAX_DEPTH},
    {Topic::image_size, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE},
    {Topic::image_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
    {Topic::image_format, kImageFormats},
});

constinit std::bitset<kQuestions.size()> asked;  // The state's lock guards it.

void note_question(cl_uint name) {
  for (size_t index = 0; index < kQuestions.size(); ++index) {
    if (kQuestions[index].name == name) asked.set(index);
  }
}

template <class Call>
void on_query(const Call& call, const State&, Findings&) {
  if (call.param_value != nullptr) note_question(call.param_name);
}

void on_formats(const call::GetSupportedImageFormats&, const State&, Findings&) { note_question(kImageFormats); }

const Question* question_about(Topic topic) {
  for (size_t index = 0; index < kQuestions.size(); ++index) {
    if (asked[index] && kQuestions[index].topic == topic) return &kQuestions[index];
  }
  return nullptr;
}

}  // namespace

void listen_for_questions(Listener& listener) {
  listener.on(on_query<call::GetPlatformInfo>);
  listener.on(on_query<call::GetDeviceInfo>);
  listener.on(on_query<call::GetKernelWorkGroupInfo>);
  listener.on(on_formats);
}

bool has_asked_about(Topic topic) { return question_about(topic) != nullptr; }

void excuse(Finding& finding, std::string_view question) {
  if (finding.severity == Severity::note) return;
  finding.as(Severity::note).detail("the program has asked for {}, so it may adapt to the target", question);
}

Finding& report(const Breach& breach, Findings& out) {
  Finding& finding = out.add("{}", breach.message).advise("{}", breach.advice);
  finding.distinguish(std::to_string(static_cast<int>(breach.topic)));
  if (const Question* question = question_about(breach.topic)) {
    excuse(finding,
           question->name == kImageFormats ? "the image formats" : describe_constant(question->group, question->name));
  }
  return finding;
}

}  // namespace clvet::checks::not_portable
