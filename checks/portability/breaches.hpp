// The parts of not-portable share this.
#pragma once

#include "checks/check.hpp"
#include "layer/model/target.hpp"

namespace clvet::checks::not_portable {

using portability::Breach;
using portability::Topic;

/// Only listeners that were registered because there is a target may call this.
inline const DeviceProfile& target() { return *loaded_target().profile; }

/// Notes which limits and features the program asks about.
void listen_for_questions(Listener& listener);
bool has_asked_about(Topic topic);

/// The finding is a note if the program has asked about the topic, since it may then adapt to the answer.
Finding& report(const Breach& breach, Findings& out);
void excuse(Finding& finding, std::string_view question);

}  // namespace clvet::checks::not_portable
