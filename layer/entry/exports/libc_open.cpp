// These hooks note which files the application reads, so that a finding can name the file of a kernel.
#include <fcntl.h>

#include <cstdio>

#include "layer/runtime/next_libc.hpp"
#include "layer/runtime/opened_files.hpp"

#ifndef CLVET_SANITIZED
namespace {

// The path is looked at only after the kernel has accepted it, since it may be wild.
int note_if_read(int folder, const char* path, int flags, int descriptor) {
  const bool reads_file = (flags & O_ACCMODE) != O_WRONLY && (flags & O_DIRECTORY) == 0;
  if (descriptor >= 0 && reads_file && (folder == AT_FDCWD || path[0] == '/')) clvet::note_opened_file(path);
  return descriptor;
}

}  // namespace

// Each has a name of its own in C++, since _FORTIFY_SOURCE defines the real one inline. On the 64-bit calling
// conventions of Linux it is harmless to pass on a mode that the caller did not give.
CLVET_INTERPOSE int clvet_open(const char* path, int flags, mode_t mode) __asm__("open");
int clvet_open(const char* path, int flags, mode_t mode) {
  return note_if_read(AT_FDCWD, path, flags, clvet::host::next_libc().open(path, flags, mode));
}

CLVET_INTERPOSE int clvet_open64(const char* path, int flags, mode_t mode) __asm__("open64");
int clvet_open64(const char* path, int flags, mode_t mode) {
  return note_if_read(AT_FDCWD, path, flags, clvet::host::next_libc().open64(path, flags, mode));
}

CLVET_INTERPOSE int clvet_openat(int folder, const char* path, int flags, mode_t mode) __asm__("openat");
int clvet_openat(int folder, const char* path, int flags, mode_t mode) {
  return note_if_read(folder, path, flags, clvet::host::next_libc().openat(folder, path, flags, mode));
}

CLVET_INTERPOSE FILE* clvet_fopen(const char* path, const char* mode) __asm__("fopen");
FILE* clvet_fopen(const char* path, const char* mode) {
  FILE* file = clvet::host::next_libc().fopen(path, mode);
  if (file != nullptr && mode[0] == 'r') clvet::note_opened_file(path);
  return file;
}

CLVET_INTERPOSE FILE* clvet_fopen64(const char* path, const char* mode) __asm__("fopen64");
FILE* clvet_fopen64(const char* path, const char* mode) {
  FILE* file = clvet::host::next_libc().fopen64(path, mode);
  if (file != nullptr && mode[0] == 'r') clvet::note_opened_file(path);
  return file;
}
#endif
