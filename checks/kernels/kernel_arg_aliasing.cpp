#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::kernel_arg_aliasing {
namespace {

void describe_pair(const Launch& launch, Finding& finding, uint32_t writer, uint32_t other) {
  describe_object(finding, launch, {ObjectRef::Kind::parameter, writer});
  describe_object(finding, launch, {ObjectRef::Kind::parameter, other});
}

const char* qualifier_of(const Parameter& image) {
  if (image.access == ImageAccess::read_write) return "read_write";
  return image.access == ImageAccess::read_only ? "read_only" : "write_only";
}

// Fences can order the accesses through two read_write parameters, but through no other pair.
void check_images(const Launch& launch, uint32_t index, uint32_t other, Findings& found) {
  const Parameter& target = launch.parameter(index);
  const Parameter& source = launch.parameter(other);
  if (target.access == source.access) return;
  Finding& finding = found.add("kernel '{}' gets one image as its {} '{}' and its {} '{}'", *launch.kernel->name,
                               qualifier_of(source), source.name, qualifier_of(target), target.name);
  locate(finding, launch, target.span, "written");
  finding.in_kernel(*launch.kernel, source.span, "read");
  describe_pair(launch, finding, index, other);
  finding.rule("a launch may not read an image through one parameter and write it through another");
  finding.advise("write to a second image, or declare a single read_write parameter");
}

bool check_restrict(const Launch& launch, const Access& write, const Access& other, Findings& found) {
  const Parameter& target = launch.parameter(write.parameter);
  const Parameter& second = launch.parameter(other.parameter);
  if ((!target.is_restrict && !second.is_restrict) || second.kind != ParameterKind::pointer) return false;
  const std::optional<ByteRange> shared = certain_overlap(write, other);
  if (!shared) return false;

  const proof::ArgumentUse& other_use = launch.verdict->uses[other.parameter];
  const char* verb = other.writes ? "writes" : "reads";
  Finding& finding = found.add("kernel '{}' writes bytes through '{}' that it also {} through '{}', despite restrict",
                               *launch.kernel->name, target.name, verb, second.name);
  locate(finding, launch, launch.access(launch.verdict->uses[write.parameter].written.site).span, "writes");
  finding.in_kernel(*launch.kernel, launch.access((other.writes ? other_use.written : other_use.read).site).span, verb);
  describe_pair(launch, finding, write.parameter, other.parameter);
  const uint64_t origin = write.memory->offset;
  finding.detail("both reach bytes in [{}, {}) of {}", shared->begin - origin, shared->end - origin,
                 write.memory->describe());
  finding.rule(
      "bytes that are written may be reached through a restrict pointer only if no other pointer reaches them");
  finding.advise("pass separate buffers, or remove restrict from '{}'", target.is_restrict ? target.name : second.name);
  return true;
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  for (const Access& write : command.accesses) {
    if (!write.writes || write.parameter < 0) continue;
    for (const Access& other : command.accesses) {
      if (other.parameter < 0 || other.parameter == write.parameter || other.memory->storage != write.memory->storage)
        continue;
      const Launch& launch = *command.launch;
      if (write.memory->kind != MemoryKind::image) {
        if (check_restrict(launch, write, other, found)) return;
      } else if (write.memory == other.memory && !other.writes) {
        check_images(launch, write.parameter, other.parameter, found);
      }
    }
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::kernel_arg_aliasing
