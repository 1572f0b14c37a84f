// The findings of twins share these phrases.
#pragma once

#include <string>

#include "checks/check.hpp"
#include "layer/model/events/device.hpp"

namespace clvet::checks::device {

/// Returns text such as "work-item 7" or "work-item (3, 4)".
std::string work_item_text(const WorkItem& id, const Launch& launch);
/// Returns text such as "work-item 7, the lowest of 12".
std::string work_items_text(const TwinObserved& seen);

/// Returns text such as "'tile'".
std::string object_name(const Launch& launch, ObjectRef object);
inline std::string object_name(const TwinObserved& seen) { return object_name(seen.launch, seen.object()); }
bool is_in_local_memory(const Launch& launch, ObjectRef object);
inline bool is_in_local_memory(const TwinObserved& seen) { return is_in_local_memory(seen.launch, seen.object()); }
/// Returns the reported offset, counted from the pointer that the kernel was given.
int64_t offset_in_object(const TwinObserved& seen);
/// Returns text such as "read" or "atomic update".
const char* access_noun(const AccessSite& site);
const AccessSite& site_at(const TwinObserved& seen, uint32_t slot);

/// Places the finding at the launch and at a line of the kernel.
Finding& locate(Finding& finding, const TwinObserved& seen, const SourceSpan& span, std::string label);
/// Says what the object is, how large, and where it came from.
Finding& describe_object(Finding& finding, const Launch& launch, ObjectRef object);
inline Finding& describe_object(Finding& finding, const TwinObserved& seen) {
  return describe_object(finding, seen.launch, seen.object());
}

}  // namespace clvet::checks::device
