// This module only brings libunwind in, and shows packaging tools that clvet needs it. The layer opens it privately.
extern "C" int unw_backtrace(void** addresses, int room);

extern "C" __attribute__((visibility("default"))) auto clvet_unwinder() { return &unw_backtrace; }
