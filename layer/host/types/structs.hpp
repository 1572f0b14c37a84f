// Finds which of the host's types lie behind a pointer, from the debug information of the frames that passed it.
#pragma once

#include <vector>

#include "common/kernel/struct_layout.hpp"
#include "layer/host/types/scene.hpp"

namespace clvet::host {

/// Several structs and numbers can start at one address. Call these with no lock held.
std::vector<StructLayout> types_in(const Scene& scene);
std::vector<StructLayout> structs_in(const Scene& scene);

/// Each pair of a parameter and a place of the host's is examined only once.
bool was_examined(const void* parameter, uint64_t place);
void note_examined(const void* parameter, uint64_t place);

/// Makes the lock of these functions, which cannot be done while another is held.
void prepare_structs();

}  // namespace clvet::host
