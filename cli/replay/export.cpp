#include "cli/replay/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cli/replay/objects.hpp"
#include "cli/replay/sources.hpp"
#include "cli/support/console.hpp"
#include "cli/support/files.hpp"
#include "common/api/names.hpp"

namespace clvet::cli {
namespace {

using stored::CapturedArgument;
using stored::CapturedObject;

constexpr std::string_view kProgramStart =
    R"(/* Runs one launch of a kernel, and compares what it writes with what it once wrote. In this folder:
 *
 *   cc main.c -lOpenCL -o launch && ./launch [PART OF A DEVICE'S NAME]
 *
 * It exits with 1 if the outputs differ in any byte, and with 2 if a call fails. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_int status;
static cl_device_id device;

static void check(cl_int result, int line) {
  if (result == CL_SUCCESS) return;
  fprintf(stderr, "main.c:%d: error %d\n", line, result);
  exit(2);
}
#define CHECK(result) check(result, __LINE__)

/* The memory lasts until the program ends. */
static char* load(const char* name, size_t size) {
  char* bytes = calloc(size + 1, 1);
  FILE* file = fopen(name, "rb");
  if (!bytes || !file || fread(bytes, 1, size, file) != size) {
    fprintf(stderr, "cannot read %s\n", name);
    exit(2);
  }
  fclose(file);
  return bytes;
}

static void find_device(const char* wanted) {
  cl_platform_id platforms[64] = {0};
  CHECK(clGetPlatformIDs(63, platforms, NULL));
  for (cl_platform_id* platform = platforms; *platform; platform++) {
    cl_device_id devices[64] = {0};
    clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, 63, devices, NULL);
    for (int index = 0; (device = devices[index]); index++) {
      char name[1024] = "";
      clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
      if (!strstr(name, wanted)) continue;
      printf("running on %s\n", name);
      return;
    }
  }
  CHECK(CL_DEVICE_NOT_FOUND);
}

static void check_build(cl_program program) {
  static char log[65536];
  if (status != CL_SUCCESS && program) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    fprintf(stderr, "%s\n", log);
  }
  CHECK(status);
}
)";

constexpr std::string_view kComparison = R"(
static int differs(const char* name, const char* got, const char* expected, size_t size) {
  size_t count = 0, first = 0;
  for (size_t at = 0; at < size; at++) {
    if (got[at] != expected[at] && count++ == 0) first = at;
  }
  if (count == 0) printf("%s: as captured\n", name);
  if (count != 0) printf("%s: %zu of %zu bytes differ, first byte %zu\n", name, count, size, first);
  return count != 0;
}
)";

constexpr std::string_view kMainStart = R"(
int main(int argc, char** argv) {
  find_device(argc > 1 ? argv[1] : "");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
  int result = 0;
)";

/// No character of the text can end the literal, or form a trigraph or an escape.
std::string literal(std::string_view text) {
  std::string spelled = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = byte >= ' ' && byte < 0x7f && letter != '"' && letter != '\\' && letter != '?';
    spelled += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return spelled + '"';
}

std::string size_list(const std::vector<uint64_t>& sizes) {
  return sizes.empty() ? "NULL" : fmt::format("(size_t[]){{{}u}}", fmt::join(sizes, "u, "));
}

class Exporter {
 public:
  Exporter(const stored::Capture& capture, const std::filesystem::path& folder) : capture_(capture), folder_(folder) {}

  std::string main_function() {
    const stored::CapturedLaunch& launch = capture_.launch;
    add_program(unpack_sources(capture_, folder_));
    add_checked("cl_kernel kernel = clCreateKernel(program, {}, &status)", literal(launch.kernel));
    for (uint64_t number = 1; number <= capture_.objects.size(); ++number) add_object(number);
    code_ += '\n';
    add_blocks(false);
    for (size_t index = 0; index < launch.arguments.size(); ++index) add_argument(index, launch.arguments[index]);
    add("CHECK(clEnqueueNDRangeKernel(queue, kernel, {}, {}, {}, {}, 0, NULL, NULL))", launch.global.size(),
        size_list(launch.offset), size_list(launch.global), size_list(launch.local));
    add("CHECK(clFinish(queue))");
    code_ += '\n';
    add_blocks(true);
    return fmt::format("{}\n{}  return result;\n}}\n", kMainStart, code_);
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> statement, Values&&... values) {
    code_ += "  " + fmt::format(statement, std::forward<Values>(values)...) + ";\n";
  }

  template <class... Values>
  void add_checked(fmt::format_string<Values...> statement, Values&&... values) {
    add(statement, std::forward<Values>(values)...);
    add("CHECK(status)");
  }

  /// Writes a file, and returns the expression that reads it.
  std::string loaded(const std::string& name, std::string_view bytes) const {
    write_private_file(folder_ / name, bytes);
    return fmt::format("load({}, {})", literal(name), bytes.size());
  }

  void add_unit(size_t index, const stored::CapturedUnit& unit) {
    if (unit.il.empty()) {
      add("const char* source{} = {}", index, loaded(fmt::format("source{}.cl", index), unit.source));
      add_checked("units[{0}] = clCreateProgramWithSource(context, 1, &source{0}, NULL, &status)", index);
      return;
    }
    add_checked("units[{}] = clCreateProgramWithIL(context, {}, {}, &status)", index,
                loaded(fmt::format("module{}.spv", index), unit.il), unit.il.size());
    for (const stored::Specialization& constant : unit.specializations) {
      add("CHECK(clSetProgramSpecializationConstant(units[{}], {}u, {}, {}))", index, constant.id,
          constant.value.size(), literal(constant.value));
    }
  }

  void add_program(const std::vector<stored::CapturedUnit>& units) {
    add("cl_program units[{}]", units.size());
    for (size_t index = 0; index < units.size(); ++index) {
      add_unit(index, units[index]);
      add("status = {}(units[{}], 1, &device, {}, {}NULL, NULL)",
          needs_linking(capture_) ? "clCompileProgram" : "clBuildProgram", index, literal(units[index].options),
          needs_linking(capture_) ? "0, NULL, NULL, " : "");
      add("check_build(units[{}])", index);
    }
    if (!needs_linking(capture_)) return add("cl_program program = units[0]");
    add("cl_program program = clLinkProgram(context, 1, &device, {}, {}, units, NULL, NULL, &status)",
        literal(capture_.launch.link_options), units.size());
    add("check_build(program)");
  }

  void add_object(uint64_t number) {
    const CapturedObject& object = capture_.object(number);
    const std::string flags = flags_for(object) != 0 ? describe_flags("cl_mem_flags", flags_for(object)) : "0";
    const std::string parent = object.parent != 0 ? fmt::format("memory{}", object.parent) : "NULL";
    if (object.kind == CapturedObject::Kind::svm) {
      add("char* memory{} = clSVMAlloc(context, {}, {}, 0)", number, flags, object.size);
      add("CHECK(memory{} ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE)", number);
    } else if (object.kind == CapturedObject::Kind::sub_buffer) {
      add_checked(
          "cl_mem memory{} = clCreateSubBuffer({}, {}, CL_BUFFER_CREATE_TYPE_REGION, "
          "&(cl_buffer_region){{{}, {}}}, &status)",
          number, parent, flags, object.offset, object.size);
    } else if (object.kind == CapturedObject::Kind::image) {
      const cl_image_desc shape = image_description(object);
      add("cl_image_format format{} = {{{}, {}}}", number, describe_constant("cl_channel_order", object.channel_order),
          describe_constant("cl_channel_type", object.channel_type));
      add("cl_image_desc shape{} = {{{}, {}, {}, {}, {}, {}, .buffer = {}}}", number,
          describe_constant("cl_mem_object_type", shape.image_type), shape.image_width, shape.image_height,
          shape.image_depth, shape.image_array_size, shape.image_row_pitch, parent);
      add_checked("cl_mem memory{0} = clCreateImage(context, {1}, &format{0}, &shape{0}, NULL, &status)", number,
                  flags);
    } else {
      std::string host = object.parent != 0 ? fmt::format("{} + {}", parent, object.offset) : parent;
      if (has_host_memory(object)) {
        const uint64_t pages = (object.misalignment + object.size) / stored::kHostAlignment + 1;
        host = fmt::format("(char*)aligned_alloc({}, {}) + {}", stored::kHostAlignment, pages * stored::kHostAlignment,
                           object.misalignment);
      }
      add_checked("cl_mem memory{} = clCreateBuffer(context, {}, {}, {}, &status)", number, flags, object.size, host);
    }
  }

  void add_transfer(const stored::Block& block, const std::string& host) {
    const CapturedObject& object = capture_.object(block.object);
    const std::string_view direction = block.is_output ? "Read" : "Write";
    if (object.kind == CapturedObject::Kind::svm) {
      const std::string place = fmt::format("memory{} + {}", block.object, block.offset);
      add("CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, {}, {}, {}, 0, NULL, NULL))", block.is_output ? host : place,
          block.is_output ? place : host, block.bytes.size());
    } else if (object.kind == CapturedObject::Kind::image) {
      add("CHECK(clEnqueue{}Image(queue, memory{}, CL_TRUE, {}, {}, 0, 0, {}, 0, NULL, NULL))", direction, block.object,
          size_list({0, 0, 0}), size_list(object.extent), host);
    } else {
      add("CHECK(clEnqueue{}Buffer(queue, memory{}, CL_TRUE, {}, {}, {}, 0, NULL, NULL))", direction, block.object,
          block.offset, block.bytes.size(), host);
    }
  }

  void add_blocks(bool of_outputs) {
    size_t index = 0;
    for (const stored::Block& block : capture_.blocks) {
      if (block.is_output != of_outputs) continue;
      const std::string name = fmt::format("{}{}", of_outputs ? "output" : "input", index++);
      const std::string captured = loaded(name + ".bin", block.bytes);
      if (!of_outputs) {
        add_transfer(block, captured);
        continue;
      }
      add("char* {} = malloc({})", name, block.bytes.size());
      add_transfer(block, name);
      add("result |= differs({}, {}, {}, {})", literal(capture_.launch.arguments[block.argument].name), name, captured,
          block.bytes.size());
    }
  }

  void add_argument(size_t index, const CapturedArgument& argument) {
    using Kind = CapturedArgument::Kind;
    std::string given = "sizeof(cl_mem), NULL";
    if (argument.kind == Kind::value) given = fmt::format("{}, {}", argument.value.size(), literal(argument.value));
    if (argument.kind == Kind::local) given = fmt::format("{}u, NULL", argument.local_size);
    if (argument.kind == Kind::sampler) {
      add_checked("cl_sampler sampler{} = clCreateSampler(context, {}, {}, {}, &status)", index,
                  argument.normalized ? "CL_TRUE" : "CL_FALSE",
                  describe_constant("cl_addressing_mode", argument.addressing),
                  describe_constant("cl_filter_mode", argument.filter));
      given = fmt::format("sizeof(cl_sampler), &sampler{}", index);
    }
    if (argument.kind == Kind::memory) {
      if (capture_.object(argument.object).kind == CapturedObject::Kind::svm) {
        return add("CHECK(clSetKernelArgSVMPointer(kernel, {}, memory{} + {}))", index, argument.object,
                   argument.offset);
      }
      given = fmt::format("sizeof(cl_mem), &memory{}", argument.object);
    }
    add("CHECK(clSetKernelArg(kernel, {}, {}))", index, given);
  }

  const stored::Capture& capture_;
  const std::filesystem::path& folder_;
  std::string code_;
};

}  // namespace

void export_program(const stored::Capture& capture, const std::filesystem::path& folder) {
  if (!stored::make_private_folder(folder)) {
    throw Misuse(fmt::format("cannot make the folder {}: {}", folder.string(), strerror(errno)));
  }
  const bool has_outputs = std::ranges::any_of(capture.blocks, &stored::Block::is_output);
  const std::string function = Exporter(capture, folder).main_function();
  write_private_file(folder / "main.c", fmt::format("{}{}{}", kProgramStart, has_outputs ? kComparison : "", function));
}

}  // namespace clvet::cli
