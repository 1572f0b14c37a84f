#include "tools/debuginfo/routes.hpp"

#include <dwarf.h>

#include <map>
#include <span>

#include "tools/debuginfo/layouts.hpp"

namespace clvet {
namespace {

// This reaches the elements of `self->system->particles`, which is a std::vector.
constexpr size_t kMostLoads = 3;
constexpr size_t kMostVisitsPerVariable = 4000;
constexpr size_t kMostRoutes = 24'000;
constexpr size_t kMostRoutesToNumbers = 4000;  // They must leave room for the structs.

/// Holds a register or another base plus an offset. It is the address of a variable, or else its very value.
struct Location {
  StructRoute route;
  bool is_value = false;
};

class RouteFinder {
 public:
  RouteFinder(Dwarf_Die function, Dwarf_Addr address, Dwarf_Addr bias, DebugScope& scope)
      : address_(address), bias_(bias), scope_(scope) {
    frame_base_ = location_of(function, DW_AT_frame_base);
  }

  void visit_scope(Dwarf_Die& parent) {
    each_child(parent, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      const bool is_block = tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine;
      if (tag == DW_TAG_namespace || (is_block && dwarf_haspc(&child, address_) == 1)) visit_scope(child);
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) visit_variable(child);
    });
  }

 private:
  /// Compilers describe a variable that has its address taken, or a pointer to one, with a single operation.
  std::optional<Location> location_of(Dwarf_Die& entry, unsigned name) const {
    Dwarf_Attribute attribute;
    Dwarf_Op* first = nullptr;
    size_t count = 0;
    if (dwarf_attr(&entry, name, &attribute) == nullptr) return std::nullopt;
    if (dwarf_getlocation_addr(&attribute, address_, &first, &count, 1) != 1 || count == 0) return std::nullopt;
    const std::span operations(first, count);
    const bool is_value = operations.back().atom == DW_OP_stack_value;
    if (count != 1 + static_cast<size_t>(is_value)) return std::nullopt;

    const int atom = first->atom;
    const auto number = static_cast<int64_t>(first->number);
    if (atom == DW_OP_call_frame_cfa) return Location{{StructRoute::kFrameAddress, {0}}};
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) return Location{{atom - DW_OP_reg0, {0}}, true};
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) return Location{{atom - DW_OP_breg0, {number}}, is_value};
    if (atom == DW_OP_fbreg && frame_base_) {
      return Location{{frame_base_->route.base, {frame_base_->route.offsets[0] + number}}, is_value};
    }
    Dwarf_Addr address = first->number;
    Dwarf_Attribute indexed;
    const bool is_indexed = atom == DW_OP_addrx && dwarf_getlocation_attr(&attribute, first, &indexed) == 0 &&
                            dwarf_formaddr(&indexed, &address) == 0;
    if (atom != DW_OP_addr && !is_indexed) return std::nullopt;
    return Location{{StructRoute::kModuleBias, {static_cast<int64_t>(address + bias_)}}, is_value};
  }

  void visit_variable(Dwarf_Die& variable) {
    const std::optional<Location> location = location_of(variable, DW_AT_location);
    std::optional<Dwarf_Die> type = location ? type_of(variable) : std::nullopt;
    if (type && location->is_value) type = pointee_of(*type);
    visits_ = 0;
    if (type) visit_object(*type, location->route);
  }

  static std::optional<Dwarf_Die> pointee_of(Dwarf_Die type) {
    type = without_typedefs(type);
    const int tag = dwarf_tag(&type);
    const bool points =
        tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
    return points ? type_of(type) : std::nullopt;
  }

  void visit_object(Dwarf_Die declared, StructRoute route) {
    if (++visits_ > kMostVisitsPerVariable || scope_.routes.size() >= kMostRoutes) return;
    Dwarf_Die type = without_typedefs(declared);
    if (const std::optional<Dwarf_Die> pointee = pointee_of(type)) {
      route.offsets.push_back(0);
      route.count = 1;
      if (route.offsets.size() <= kMostLoads + 1) visit_object(*pointee, route);
    } else if (const std::optional<Dwarf_Die> element =
                   dwarf_tag(&type) == DW_TAG_array_type ? type_of(type) : std::nullopt) {
      route.count *= size_of_type(type) / std::max<uint64_t>(size_of_type(*element), 1);
      visit_object(*element, route);
    } else if (is_struct(type)) {
      add_route(declared, route);
      visit_members(type, route);
    } else if (++numbers_ <= kMostRoutesToNumbers) {
      add_route(declared, route);
    }
  }

  static bool is_plain_number(Dwarf_Die type) {
    type = without_typedefs(type);
    return dwarf_tag(&type) == DW_TAG_base_type;
  }

  void visit_members(Dwarf_Die& type, const StructRoute& route) {
    each_child(type, [&](Dwarf_Die& member) {
      const std::optional<uint64_t> offset = offset_of_member(member);
      const std::optional<Dwarf_Die> declared = offset ? type_of(member) : std::nullopt;
      // The struct's own layout describes a plain number in it.
      if (!declared || is_plain_number(*declared)) return;
      StructRoute inner{route.base, route.offsets};
      inner.offsets.back() += static_cast<int64_t>(*offset);
      visit_object(*declared, inner);
    });
  }

  void add_route(Dwarf_Die declared, StructRoute route) {
    // A library's typedef, such as value_type, says less than the struct's own name.
    Dwarf_Die type = without_typedefs(declared);
    const auto [entry, is_new] = layouts_.try_emplace(dwarf_dieoffset(&type), kNoLayout);
    if (is_new) {
      StructLayout layout = layout_of(dwarf_diename(&type) != nullptr ? type : declared);
      const bool is_of_library = layout.members.empty() || layout.members.front().name.starts_with("_M_");
      if (!is_of_library && layout.size > 0) {
        entry->second = scope_.layouts.size();
        scope_.layouts.push_back(std::move(layout));
      }
    }
    route.layout = entry->second;
    if (route.layout != kNoLayout) scope_.routes.push_back(std::move(route));
  }

  static constexpr uint32_t kNoLayout = UINT32_MAX;

  Dwarf_Addr address_;
  Dwarf_Addr bias_;
  DebugScope& scope_;
  std::optional<Location> frame_base_;
  std::map<Dwarf_Off, uint32_t> layouts_;
  size_t visits_ = 0;
  size_t numbers_ = 0;
};

}  // namespace

void add_routes(Dwarf_Die unit, Dwarf_Die function, Dwarf_Addr address, Dwarf_Addr bias, DebugScope& scope) {
  RouteFinder finder(function, address, bias, scope);
  finder.visit_scope(function);
  finder.visit_scope(unit);
}

}  // namespace clvet
