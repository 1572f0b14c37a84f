/* Describes the launch that the host and the device both give each generated kernel. */
#ifndef LAUNCH_H
#define LAUNCH_H
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { kGroupSize = 8, kItems = 24, kCellsPerItem = 8, kTotals = 8, kInputs = 64, kSmallNumber = 3 };

/* The members are a kernel's pointer arguments, in order. */
typedef struct {
  uint32_t out[kItems * kCellsPerItem];
  uint8_t flags[kItems];
  uint32_t totals[kTotals];
  uint32_t in[kInputs];
  uint32_t slots[kItems]; /* a permutation, so that each work-item has cells of its own which no proof can find */
} Arguments;

static void fill_arguments(Arguments* arguments) {
  memset(arguments, 0, sizeof *arguments);
  for (uint32_t i = 0; i < kInputs; i++) arguments->in[i] = (i + 1) * 2654435761u >> 13 & 255;
  for (uint32_t i = 0; i < kItems; i++) arguments->slots[i] = (i * 7 + 5) % kItems;
}

/* The line is flushed, so that it survives a driver that crashes on the next kernel. */
static void print_result(const char* kernel, const Arguments* arguments) {
  printf("%s ", kernel);
  for (size_t i = 0; i < sizeof *arguments; i++) printf("%02x", ((const uint8_t*)arguments)[i]);
  printf("\n");
  fflush(stdout);
}
#endif
