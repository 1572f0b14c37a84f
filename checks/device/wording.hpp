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
std::string object_name(const TwinObserved& seen);
bool is_in_local_memory(const TwinObserved& seen);
/// Returns the reported offset, counted from the pointer that the kernel was given.
int64_t offset_in_object(const TwinObserved& seen);
/// Returns text such as "read" or "atomic update".
const char* access_noun(const AccessSite& site);
const AccessSite& site_at(const TwinObserved& seen, uint32_t slot);

/// Places the finding at the launch and at a line of the kernel.
Finding& locate(Finding& finding, const TwinObserved& seen, const SourceSpan& span, std::string label);
/// Says what the object is, how large, and where it came from.
Finding& describe_object(Finding& finding, const TwinObserved& seen);

}  // namespace clvet::checks::device
