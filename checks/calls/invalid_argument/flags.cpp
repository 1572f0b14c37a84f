// These rules cover flags and properties that neither the core nor a well-known extension defines. Another extension
// might, so they are reported only when the driver refuses the call.
#include "checks/calls/common/foreign_values.hpp"
#include "checks/calls/common/rule.hpp"

namespace clvet::checks::invalid_argument::flags {
namespace {

constexpr Rule kMapBits{"clEnqueueMap* clEnqueueSVMMap", CL_INVALID_VALUE, "a mapping takes only the CL_MAP_ flags"};
constexpr Rule kMigrationBits{"clEnqueueMigrateMemObjects clEnqueueSVMMigrateMem", CL_INVALID_VALUE,
                              "a migration takes only the CL_MIGRATE_MEM_OBJECT_ flags"};
constexpr Rule kDeviceTypeBits{"clGetDeviceIDs clCreateContextFromType", CL_INVALID_DEVICE_TYPE,
                               "device_type takes only the CL_DEVICE_TYPE_ flags"};
constexpr Rule kDefinedValues{
    "clCreateContext* clCreateCommandQueue* clCreate*Buffer* clCreateImage* clCreateSamplerWithProperties",
    CL_INVALID_VALUE, "flags and properties must be ones that OpenCL or an extension of the driver defines"};

struct FlagSet {
  std::string_view type;
  uint64_t defined;
  const Rule& rule;
};

constexpr FlagSet kFlagSets[] = {
    {"cl_map_flags", CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, kMapBits},
    {"cl_mem_migration_flags", CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, kMigrationBits},
    {"cl_device_type", 2 * CL_DEVICE_TYPE_CUSTOM - 1, kDeviceTypeBits},
};

void on_failed(const CallFailed& failed, const State&, Findings& out) {
  const CallFrame& frame = failed.frame;
  if (frame.explained) return;
  if (const auto foreign = find_refused_value(frame); foreign && foreign->extension.empty()) {
    report(out, kDefinedValues, "{} holds {}, which is outside the core, and the driver answered {}", foreign->argument,
           foreign->text, describe_error(frame.status));
  }
  const std::span<const ArgumentInfo> arguments = info_of(frame.id).arguments;
  for (size_t index = 0; index < arguments.size(); ++index) {
    for (const FlagSet& set : kFlagSets) {
      const uint64_t value = frame.words[index];
      if (arguments[index].type != set.type || frame.status != set.rule.code || (value & ~set.defined) == 0) continue;
      report(out, set.rule, "{} is {}", arguments[index].name, describe_flags(set.type, value));
    }
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_failed); }

}  // namespace clvet::checks::invalid_argument::flags
