#include "layer/postmortem/recorder/install.hpp"

#include "layer/model/events.hpp"
#include "layer/postmortem/recorder/file.hpp"
#include "layer/postmortem/recorder/notes.hpp"
#include "layer/postmortem/recorder/recorder.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/signal_chain.hpp"

namespace clvet::recorder {

void install() {
  signals::add_filter(rescue_file);
  open_file();
  observe<Forked>([](Forked&) { reopen_file_with_notes(); });
  observe<Exiting>([](Exiting&) { remove_file(); });
  observe_calls();
  observe_commands();
  observe_objects();
}

}  // namespace clvet::recorder
