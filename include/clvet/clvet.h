/* Optional annotations for programs that run under clvet. C99 or C++; there is nothing to link with but -ldl
 * on a glibc before 2.34. When clvet is not loaded, every function does nothing and returns 0. */
#ifndef CLVET_CLVET_H
#define CLVET_CLVET_H

#include <stddef.h>
#include <stdint.h>

#if defined(__linux__) && !defined(CLVET_DISABLE_ANNOTATIONS)
#include <dlfcn.h>
#include <string.h>

/* Stores the address of one of the layer's functions. A layer that the OpenCL loader brought in is outside the
 * global scope, so a weak symbol would not find it. */
static inline int clvet_find_(const char* name, void* function) {
  void* layer = dlopen("libclvet.so", RTLD_LAZY | RTLD_NOLOAD);
  void* address = layer ? dlsym(layer, name) : layer;
  if (layer) dlclose(layer);
  if (!address) dlerror(); /* the program must not find our failure there */
  memcpy(function, &address, sizeof address);
  return address ? 1 : 0;
}
#else
static inline int clvet_find_(const char* name, void* function) {
  (void)name;
  (void)function;
  return 0;
}
#endif

enum { CLVET_NOTES = 0, CLVET_WARNINGS = 1, CLVET_ERRORS = 2 };

/* Whether this process runs under clvet. With OPENCL_LAYERS alone, that starts at its first OpenCL call. */
static inline int clvet_is_loaded(void) {
  void (*function)(void) = NULL;
  return clvet_find_("clvet_layer_collect", &function);
}

/* Findings show this name beside the object's number. The object is any OpenCL handle or SVM pointer. */
static inline void clvet_name(const void* object, const char* name) {
  void (*function)(const void*, const char*) = NULL;
  if (clvet_find_("clvet_layer_name", &function)) function(object, name);
}

/* From their next launch on, kernels may touch only these bytes of a cl_mem buffer, or of an SVM or USM allocation. The
 * offset counts from the pointer that is given. Each call replaces the object's limit, and a size of SIZE_MAX lifts it.
 */
static inline void clvet_limit(const void* object, size_t offset, size_t size) {
  void (*function)(const void*, size_t, size_t) = NULL;
  if (clvet_find_("clvet_layer_limit", &function)) function(object, offset, size);
}

/* Findings say which region their call was made in. Regions nest, and apply to the whole process. */
static inline void clvet_region_begin(const char* name) {
  void (*function)(const char*) = NULL;
  if (clvet_find_("clvet_layer_region_begin", &function)) function(name);
}

static inline void clvet_region_end(void) {
  void (*function)(void) = NULL;
  if (clvet_find_("clvet_layer_region_end", &function)) function();
}

/* Waits for the checks on the device of launches that the program has not waited for, and reports them. */
static inline void clvet_collect(void) {
  void (*function)(void) = NULL;
  if (clvet_find_("clvet_layer_collect", &function)) function();
}

/* How many distinct findings of this severity, such as CLVET_ERRORS, this process has had so far. */
static inline size_t clvet_count(int severity) {
  size_t (*function)(int) = NULL;
  return clvet_find_("clvet_layer_count", &function) ? function(severity) : 0;
}

/* Copies the text of one of those findings, as snprintf would, and returns its whole length.
 * The index counts from 0. Only the latest are kept; for another the length is 0. */
static inline size_t clvet_describe(int severity, size_t index, char* text, size_t size) {
  size_t (*function)(int, size_t, char*, size_t) = NULL;
  if (size > 0) text[0] = '\0';
  return clvet_find_("clvet_layer_describe", &function) ? function(severity, index, text, size) : 0;
}

/* Silences a check, such as "invalid-argument", in the whole process until the matching clvet_resume. */
static inline void clvet_pause(const char* id) {
  void (*function)(const char*) = NULL;
  if (clvet_find_("clvet_layer_pause", &function)) function(id);
}

static inline void clvet_resume(const char* id) {
  void (*function)(const char*) = NULL;
  if (clvet_find_("clvet_layer_resume", &function)) function(id);
}

#endif
