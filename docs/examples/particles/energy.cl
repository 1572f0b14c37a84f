#include "types.h"

// Each work-group adds up the kinetic energy of its own particles.
__kernel void sum_energy(__global const Particle *particles, __global float *sums, __local float *partial, int count) {
  const int i = get_global_id(0);
  const int own = get_local_id(0);
  float energy = 0;
  if (i < count) energy = 0.5f * particles[i].mass * dot(particles[i].velocity, particles[i].velocity);
  partial[own] = energy;
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step) partial[own] += partial[own + step];
  }
  if (own == 0) sums[get_group_id(0)] = partial[0];
}
