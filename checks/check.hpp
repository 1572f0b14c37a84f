// Every check is written against this header. A check reads the state, adds findings, and changes nothing.
//
// checks/GROUP/some_id.cpp defines clvet::checks::some_id::listen(Listener&), and a file some_id/topic.cpp defines
// clvet::checks::some_id::topic::listen. The build finds both by the page some_id.md.
#pragma once

#include "common/api/names.hpp"
#include "common/formats/catalog.hpp"
#include "layer/model/check_hooks.hpp"
#include "layer/model/events.hpp"
#include "layer/model/finding.hpp"
#include "layer/model/state.hpp"
