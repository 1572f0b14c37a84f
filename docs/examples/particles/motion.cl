#include "types.h"

__kernel void move(__global Particle *particles, __global const int *cell_of, __global const float2 *forces,
                   Settings settings) {
  const int i = get_global_id(0);
  if (i >= settings.count) return;
  Particle particle = particles[i];
  particle.velocity += forces[cell_of[i]] * (settings.time_step / particle.mass);
  particle.velocity *= settings.damping;
  particle.position = clamp(particle.position + particle.velocity * settings.time_step, 0.0f, 1.0f);
  particle.age += 1;
  particles[i] = particle;
}
