#include "checks/kernels/overrun_advice.hpp"

#include "checks/kernels/launch_wording.hpp"
#include "common/base/text.hpp"

namespace clvet::checks {
namespace {

namespace repair = proof::repair;

struct RepairWording {
  void operator()(const repair::ThreeLanes& /*lanes*/) const {
    const std::string_view builtin = launch.access(fault.site).builtin;
    finding.advise("{} moves four elements; for points packed in threes, use {}3", builtin,
                   builtin.substr(0, builtin.size() - 1));
  }

  void operator()(const repair::LargerObjects& larger) const {
    const TypeInfo& element = launch.parameter(fault.object.index).type;
    const std::string& name = object_name(launch, fault.object);
    const uint64_t size = larger.sizes.at(fault.object.index);
    const uint64_t count = size / std::max<uint64_t>(element.size, 1);
    if (larger.why == repair::LargerObjects::Why::elements_for_bytes) {
      finding.advise("{0} is the number of elements, but sizes are given in bytes: {0} * sizeof({1}) is {2}", count,
                     element.name, size);
    } else if (larger.why == repair::LargerObjects::Why::vectors_of_three) {
      finding.advise(
          "a {} takes the room of four elements, {} bytes; allocate that much for each, or use vload3 and vstore3",
          element.name, element.size);
    } else {
      finding.advise("{}, so give '{}' room for {} {}: {}", larger.count_source, name, count, element.name,
                     counted(size, "byte"));
    }
    for (const auto& [other, needed] : larger.sizes) {
      if (other != fault.object.index)
        finding.help += fmt::format("; '{}' needs {}", launch.parameter(other).name, counted(needed, "byte"));
    }
  }

  void operator()(const repair::Comparison& comparison) const {
    const ComparisonChange& change = explanation.comparisons[comparison.index];
    finding.in_kernel(*launch.kernel, change.span, fmt::format("with '{}' here, the access stays inside", change.to))
        .advise("write '{}' in place of '{}' in the comparison that is marked", change.to, change.from);
  }

  void operator()(const repair::SwappedDimensions& swapped) const {
    finding.advise("the dimensions are swapped: give a global size of {}, not {}", sizes(swapped.range.global),
                   sizes(launch.range.global));
    if (launch.range.local_given && swapped.range.local != launch.range.local) {
      finding.help += ", in groups of " + sizes(swapped.range.local);
    }
  }

  void operator()(const repair::SmallerGroups& groups) const {
    const std::string& name = object_name(launch, fault.object);
    const std::string ran = sizes(*launch.group_size());
    if (launch.range.local_given) {
      finding.advise("'{}' has room for a local size of {}, not {}; change one of the two", name, sizes(groups.local),
                     ran);
    } else {
      finding.advise(
          "the local size is NULL, and the driver picked {}; pass a local size of {}, which '{}' has room for", ran,
          sizes(groups.local), name);
    }
  }

  void operator()(const repair::SmallerRange& range) const {
    finding.advise("launch {} work-items in dimension {}, not {}; the others do nothing that is valid", range.size,
                   range.dimension, launch.range.global[range.dimension]);
  }

  void operator()(const repair::Guard& guard) const {
    std::vector<std::string> tests;
    for (const repair::Guard::Limit& limit : guard.limits) {
      const std::string bound = limit.name.empty() ? std::to_string(limit.value) : limit.name;
      tests.push_back(fmt::format("get_global_id({}) {} {}", limit.dimension, guard.returns ? ">=" : "<", bound));
    }
    if (guard.returns) {
      finding.advise("the range is rounded up past the data; add 'if ({}) return;'", fmt::join(tests, " || "));
    } else {
      finding.advise(
          "the range is rounded up past the data; put the access under 'if ({})', and leave the barriers outside",
          fmt::join(tests, " && "));
    }
  }

  std::string sizes(const std::array<uint64_t, 3>& all) const {
    return tuple_text(std::span(all).first(launch.range.dimensions));
  }

  Finding& finding;
  const Launch& launch;
  const proof::Fault& fault;
  const Explanation& explanation;
};

}  // namespace

void advise_on_repair(Finding& finding, const Launch& launch, const proof::Fault& fault, const proof::Repair& repair,
                      const Explanation& explanation) {
  std::visit(RepairWording{finding, launch, fault, explanation}, repair);
}

}  // namespace clvet::checks
