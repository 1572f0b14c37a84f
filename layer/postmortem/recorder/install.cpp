#include "layer/postmortem/recorder/install.hpp"

#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/file.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/runtime/observers.hpp"

namespace clvet::recorder {

void record_death(int signal, uint64_t address) {
  if (file == nullptr) return;
  file->header.fault_address = address;
  file->header.signal_thread = this_thread.number;
  file->header.signal = signal;
}

void install() {
  open_file();
  observe<Forked>([](Forked&) {
    open_file();
    forget_notes();
  });
  observe<Exiting>([](Exiting&) { remove_file(); });
  observe_calls();
  observe_commands();
  observe_objects();
}

}  // namespace clvet::recorder
