#pragma once

#include "checks/check.hpp"
#include "checks/wording.hpp"

namespace clvet::checks {

/// Asks for the mappings that conflict with an access and can still be open when its command starts.
inline MappingTable::Query conflicts_with(const Access& access, const Command& command, const State& state) {
  return {.bytes = access.region.hull(),
          .only_writers = !access.writes,
          .command = state.unmodelled.ordering ? nullptr : &command.position};
}

/// While a user event holds back the command or the map, the host can still keep the two apart.
inline Deferral unless_apart(const std::shared_ptr<const Mapping>& mapping, const Position& command) {
  return {{command, mapping->map_position}, [mapping, command](const State& state) {
            const bool unmapped = !mapping->open && state.order.is_complete(mapping->unmap_position.tick);
            return (unmapped && Order::is_gated(command)) ||
                   (Order::is_gated(mapping->map_position) && state.order.is_complete(command.tick));
          }};
}

/// Returns text such as "bytes [0, 64) of buffer #1".
inline std::string mapped_text(const Mapping& mapping) {
  return fmt::format("{} of {}", bytes_text(mapping.region.hull().shifted(-mapping.memory_bytes.begin)),
                     mapping.memory_label.text());
}

/// Shows the map, and an unmap that nothing orders before the command.
inline void explain_mapping(const Mapping& mapping, const Command& command, Finding& finding) {
  finding.see("mapped", mapping.mapped);
  if (mapping.open) return;
  finding.see("unmapped", mapping.unmapped)
      .detail("its unmap is enqueued, but nothing orders that before {}", command.describe())
      .advise("put the unmap's event in this command's wait list, or wait for the unmap first");
}

}  // namespace clvet::checks
