#include <bit>

#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::work_dim_mismatch {
namespace {

/// Returns the argument's size in the unit of Footprint::at_most: pixels for an image, and otherwise bytes.
uint64_t capacity_of(const Launch& launch, uint32_t index) {
  const proof::Argument& argument = launch.proof_arguments[index];
  if (launch.parameter(index).kind != ParameterKind::image) return argument.size;
  return argument.image_extent[0] * argument.image_extent[1] * argument.image_extent[2];
}

/// A kernel whose own guards allow a single row was launched on one on purpose.
bool would_write_more(const Launch& launch, uint32_t index, uint32_t dimension) {
  proof::NDRange wider = launch.range;
  wider.dimensions = dimension + 1;
  wider.global[dimension] = 2;
  return launch.model().prove(wider, launch.proof_arguments)->uses[index].written.at_most >
         launch.verdict->uses[index].written.at_most;
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  const std::vector<proof::ArgumentUse>& uses = command.launch->verdict->uses;
  const uint32_t dimensions = command.launch->range.dimensions;
  for (uint32_t index = 0; index < uses.size(); ++index) {
    const proof::Footprint& written = uses[index].written;
    const unsigned lacking = written.dimensions >> dimensions;
    if (lacking == 0 || written.certainty == Certainty::possible) continue;
    const Launch& launch = *command.launch;
    const uint64_t capacity = capacity_of(launch, index);
    const uint32_t dimension = dimensions + std::countr_zero(lacking);
    if (written.at_most > capacity / 2 || !would_write_more(launch, index, dimension)) continue;

    const ObjectRef object{ObjectRef::Kind::parameter, index};
    Finding& finding = found.add("kernel '{}' indexes '{}' by dimension {}, but was launched with work_dim {}",
                                 *launch.kernel->name, object_name(launch, object), dimension, dimensions);
    locate(finding, launch, launch.access(written.site).span, fmt::format("every id in dimension {} is 0", dimension));
    describe_object(finding, launch, object);
    finding.detail("with a global size of {}, get_global_id({}) is always 0, and at most {} of the {} {} are written",
                   tuple_text(std::span(launch.range.global).first(dimensions)), dimension, written.at_most, capacity,
                   is_image(launch, object) ? "pixels" : "bytes");
    finding.advise("pass {} for work_dim, with a global size for each dimension", dimension + 1);
    return;
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::work_dim_mismatch
