#include "checks/calls/common/arguments.hpp"
#include "checks/calls/common/query_types.hpp"
#include "checks/calls/common/rule.hpp"
#include "common/base/text.hpp"
#include "layer/host/address_space/blocks.hpp"
#include "layer/model/events/driver_answers.hpp"
#include "layer/model/query_calls.hpp"

namespace clvet::checks::query_size_mismatch {
namespace {

constexpr Rule kWithinDestination{"clGet*Info", CL_SUCCESS,
                                  "param_value_size must not exceed the memory at param_value"};
constexpr Rule kHoldsValue{"clGet*Info", CL_INVALID_VALUE,
                           "param_value_size must be at least the size of the value's type"};
constexpr Rule kMatchesValue{"clGet*Info", CL_SUCCESS,
                             "the driver writes just the value, and leaves other bytes alone"};

Finding& name_query(Finding& finding) { return finding.distinguish(describe_query(*this_thread.frame)); }

void report_oversize(Findings& out, const QueryType& type, size_t size) {
  const std::string query = describe_query(*this_thread.frame);
  Finding& finding = report(out, kMatchesValue, "param_value_size is {}, but {} is a {} of {}", size, query, type.name,
                            counted(type.size, "byte"));
  if (size <= sizeof(cl_ulong))
    finding.detail("that leaves {} of the variable as it was", counted(size - type.size, "byte"));
  name_query(finding).as(Severity::warning).advise("declare the variable as {}, and pass its sizeof", type.name);
}

void check_destination(Findings& out, size_t size, const void* destination) {
  const std::optional<host::Block> block = destination != nullptr ? host::find_block(destination) : std::nullopt;
  if (!block || size <= block->room_after(destination)) return;
  name_query(report(out, kWithinDestination, "param_value_size is {} for {}, but param_value has room for {}", size,
                    describe_query(*this_thread.frame), counted(block->room_after(destination), "byte")))
      .detail("param_value points into {}", block->describe())
      .advise("ask for the size first, with param_value NULL, and allocate that much");
}

/// This runs after the call: some drivers give a value another size than its type's, and passing that size is right.
void on_size(const driver_queries::SizeDiffers& answer, const State&, Findings& out) {
  const QueryType type = type_of_query(answer.name);
  const size_t size = answer.room;
  if (type.size == 0 || size == type.size) return;
  if (size < type.size) {
    name_query(report(out, kHoldsValue, "param_value_size is {}, but {} is a {} of {}", size,
                      describe_query(answer.frame), type.name, counted(type.size, "byte")))
        .advise("declare the variable as {}, and pass its sizeof", type.name);
    return;
  }
  // A large buffer that serves every query is fine. A number that is too wide is wrong wherever it is stored.
  const std::optional<host::Block> block = host::find_block(answer.destination);
  const bool known_large = block && block->kind != host::Block::Kind::stack;
  if (!known_large || size <= sizeof(cl_ulong)) report_oversize(out, type, size);
}

template <class Call>
void on_query(const Call& call, const State&, Findings& out) {
  check_destination(out, call.param_value_size, call.param_value);
}

template <class... Calls>
void listen_to(Listener& listener, driver_queries::CallList<Calls...>) {
  (listener.on(on_query<Calls>), ...);
}

}  // namespace

void listen(Listener& listener) {
  listen_to(listener, driver_queries::QueryCalls{});
  listener.on(on_size);
}

}  // namespace clvet::checks::query_size_mismatch
