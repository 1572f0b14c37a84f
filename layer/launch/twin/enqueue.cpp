#include "layer/launch/twin/enqueue.hpp"

#include "layer/launch/twin/allocations.hpp"
#include "layer/launch/twin/arguments.hpp"
#include "layer/launch/twin/pending.hpp"
#include "layer/launch/twin/scratch.hpp"
#include "layer/launch/twin/substitute.hpp"
#include "layer/launch/twin/written.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"

namespace clvet::twin {
namespace {

class TwinLaunch {
 public:
  TwinLaunch(const call::EnqueueNDRangeKernel& call, const Command& command, const Variant& variant)
      : call_(call),
        command_(command),
        launch_(*command.launch),
        twin_(variant.source),
        kernel_(*launch_.kernel, variant),
        hidden_(launch_, *twin_),
        scratch_(*command.queue) {}

  std::optional<Unchecked> enqueue() {
    using enum Unchecked::Cause;
    if (kernel_.get() == nullptr) return Unchecked{no_twin_kernel};
    if (twin_->looks_up_pointers && !add_allocation_table(launch_, hidden_)) return Unchecked{no_room_for_tables};
    if (twin_->has_shadows) prepare_shadows();

    Batch batch = take_batch(command_, twin_abi::report_size(twin_->slots.size()));
    const cl_int status = batch.reports.memory ? enqueue_in(batch) : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    catch_exceptions([&] { return_batch(std::move(batch)); });
    if (status != CL_SUCCESS) return Unchecked{twin_refused, std::to_string(status)};
    return std::nullopt;
  }

 private:
  void prepare_shadows() {
    if (twin_->tracks_written && !written_.prepare(command_, hidden_)) {
      note_unchecked_part(launch_, "the reading of unwritten bytes",
                          "the shadow of a buffer does not fit on the device");
    }
    if (const std::optional<std::string> why = scratch_.prepare(launch_, *twin_, hidden_)) {
      note_unchecked_part(launch_, "the sharing of memory", *why);
    }
  }

  cl_int enqueue_in(Batch& batch) {
    hidden_.report = batch.reports.memory.get();
    hidden_.launch_words[twin_abi::kReportOffset] = batch.used() / sizeof(uint32_t);
    if (const cl_int status = set_arguments(kernel_.get(), launch_, *twin_, hidden_); status != CL_SUCCESS) {
      return status;
    }
    cl_event event = nullptr;
    if (const cl_int status = enqueue_after_clearing(event); status != CL_SUCCESS) return status;

    // The application gets the twin's event, so its waits and its profiling are of what really runs.
    if (call_.event != nullptr) {
      driver().clRetainEvent(event);
      *call_.event = event;
    }
    // An exception must not escape from here, or the application's kernel would run as well.
    catch_exceptions([&] { add_to(batch, event); });
    return CL_SUCCESS;
  }

  void add_to(Batch& batch, cl_event event) {
    written_.note_enqueued(command_);
    batch.last_event = Owned(event);
    batch.event_is_shared = call_.event != nullptr && !this_thread.frame->event_is_clvets;
    batch.last_position = command_.position;
    batch.entries.push_back({launch_, twin_});
    const LockedState state;
    std::vector<WriteHistory>& histories = batch.entries.back().launch.earlier_writes;
    histories.resize(launch_.arguments().size());
    for (size_t index = 0; index < histories.size(); ++index) {
      if (const Memory* memory = launch_.arguments()[index].memory()) histories[index] = memory->storage->writes;
    }
  }

  cl_int enqueue_after_clearing(cl_event& event) const {
    call::EnqueueNDRangeKernel call = call_;
    call.event = &event;
    if ((call.num_events_in_wait_list == 0) != (call.event_wait_list == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
    std::vector<cl_event> waits;
    if (scratch_.cleared() != nullptr) {
      waits.assign(call.event_wait_list, call.event_wait_list + call.num_events_in_wait_list);
      waits.push_back(scratch_.cleared());
      call.event_wait_list = waits.data();
      ++call.num_events_in_wait_list;
    }
    return enqueue_kernel(kernel_.get(), call, command_);
  }

  const call::EnqueueNDRangeKernel& call_;
  const Command& command_;
  const Launch& launch_;
  std::shared_ptr<const TwinSource> twin_;
  TwinKernel kernel_;
  HiddenArguments hidden_;
  Scratch scratch_;
  WrittenShadows written_;
};

}  // namespace

std::optional<Unchecked> enqueue_twin(const call::EnqueueNDRangeKernel& call, const Command& command,
                                      const Variant& variant) {
  return TwinLaunch(call, command, variant).enqueue();
}

void note_unchecked_part(const Launch& launch, const std::string& part, const std::string& why) {
  const std::string* name = launch.kernel->name;
  check_and_report(Skipped{.what = fmt::format("{} in kernel '{}'", part, *name), .why = why, .kernel = name});
}

}  // namespace clvet::twin
