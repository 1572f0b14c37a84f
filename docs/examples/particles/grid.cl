#include "types.h"

// Positions lie in the unit square.
__kernel void assign_cells(__global const Particle *particles, __global int *cell_of, Settings settings) {
  const int i = get_global_id(0);
  if (i >= settings.count) return;
  const float2 position = particles[i].position;
  const int column = min((int)(position.x * settings.columns), settings.columns - 1);
  const int row = min((int)(position.y * settings.rows), settings.rows - 1);
  cell_of[i] = row * settings.columns + column;
}

__kernel void count_cells(__global const int *cell_of, __global int *counts, int count) {
  const int i = get_global_id(0);
  if (i < count) atomic_inc(&counts[cell_of[i]]);
}

// Crowded cells push particles towards their emptier neighbours.
__kernel void find_forces(__global const int *counts, __global float2 *forces, int columns) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  const int cell = row * columns + column;
  const int left = column > 0 ? counts[cell - 1] : counts[cell];
  const int below = row > 0 ? counts[cell - columns] : counts[cell];
  forces[cell] = (float2)(left - counts[cell], below - counts[cell]);
}
