// A loader calls these functions to put clvet into its chain of layers. The dynamic linker's hooks are here too.
#include <algorithm>
#include <cstring>

#include "common/api/loader_table.hpp"
#include "layer/entry/lifecycle.hpp"
#include "layer/entry/routes.hpp"
#include "layer/report/terminal.hpp"

#define CLVET_EXPORT extern "C" __attribute__((visibility("default")))

namespace {

// These values come from cl_layer.h, which older header packages lack.
constexpr cl_uint kLayerApiVersionQuery = 0x4240;
constexpr cl_uint kLayerNameQuery = 0x4241;
constexpr cl_uint kLayerApiVersion = 100;
constexpr cl_uint kTableEntries = sizeof(clvet::Dispatch) / sizeof(void*);

cl_int answer(const void* value, size_t size, size_t room, void* destination, size_t* size_out) {
  if (destination != nullptr && room < size) return CL_INVALID_VALUE;
  if (destination != nullptr) std::memcpy(destination, value, size);
  if (size_out != nullptr) *size_out = size;
  return CL_SUCCESS;
}

__attribute__((constructor)) void library_loaded() { clvet::on_library_load(); }
__attribute__((destructor)) void library_unloading() { clvet::on_library_unload(); }

}  // namespace

CLVET_EXPORT cl_int clGetLayerInfo(cl_uint name, size_t room, void* value, size_t* size_out) {
  static constexpr char kName[] = "clvet " CLVET_VERSION;
  if (name == kLayerApiVersionQuery) return answer(&kLayerApiVersion, sizeof kLayerApiVersion, room, value, size_out);
  if (name == kLayerNameQuery) return answer(kName, sizeof kName, room, value, size_out);
  return CL_INVALID_VALUE;
}

CLVET_EXPORT cl_int clInitLayer(cl_uint entries, const void* target, cl_uint* entries_out, const void** table_out) {
  if (target == nullptr || entries_out == nullptr || table_out == nullptr) return CL_INVALID_VALUE;
  clvet::Dispatch next = clvet::read_loader_table(nullptr);
  std::memcpy(&next, target, std::min(entries, kTableEntries) * sizeof(void*));
  *table_out = clvet::open_route(next);
  *entries_out = std::min(entries, kTableEntries);
  if (*table_out != nullptr) return CL_SUCCESS;
  clvet::warn("this process has too many OpenCL loaders; calls through the latest are not checked");
  return CL_OUT_OF_RESOURCES;
}

CLVET_EXPORT cl_int clInitLayerWithProperties(cl_uint entries, const void* target, cl_uint* entries_out,
                                              const void** table_out, const void* /*properties*/) {
  return clInitLayer(entries, target, entries_out, table_out);
}

/// The library stays loaded, and reports when the process exits.
CLVET_EXPORT cl_int clDeinitLayer() { return CL_SUCCESS; }
