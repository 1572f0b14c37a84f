// Stray accesses through mapped pointers.
// expect: marked
// mode: deep
#include <unistd.h>

#include "host.h"

static void write_through_read_mapping(void) {
  cl_mem buffer = counting_buffer(kCount);
  int* values = map(buffer, c.fixed ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ, 12, 40);
  values[9] += 100;  // <- map-access-violation: writes CL_MAP_READ 36 40
  unmap(buffer, values);
  if (c.fixed) REQUIRE(element(buffer, 12) == 112 && element(buffer, 13) == 13);
  finish_and_release(buffer);
}

static void read_discarded_contents(void) {
  cl_mem buffer = counting_buffer(kCount);
  int* values = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, kBytes);
  for (int i = 0; i < (c.fixed ? kCount : kCount / 2); i++) values[i] = -i;
  sink = values[1];
  sink = values[kCount - 1];  // <- map-access-violation: reads CL_MAP_WRITE_INVALIDATE_REGION 16380
  unmap(buffer, values);
  REQUIRE(element(buffer, 7) == -7);
  finish_and_release(buffer);
}

static void run_past_the_end(void) {
  cl_mem buffer = counting_buffer(kCount);
  int* values = map(buffer, CL_MAP_READ, 0, c.fixed ? kBytes : kCount);
  for (int i = 0; i < kCount; i++) sink = values[i];  // <- map-access-violation: reads past 4096
  unmap(buffer, values);
  finish_and_release(buffer);
}

static void add_the_offset_twice(void) {
  cl_mem buffer = counting_buffer(kCount);
  int* half = map(buffer, CL_MAP_WRITE, kBytes / 2, kBytes / 2);
  half[c.fixed ? kCount / 2 - 1 : kCount - 1] = 1;  // <- map-access-violation: writes past 16380 8192
  half[c.fixed ? 0 : -kCount / 2] = 1;              // <- map-access-violation: writes before
  unmap(buffer, half);
  finish_and_release(buffer);
}

static void use_after_unmap(void) {
  cl_mem buffer = counting_buffer(4), other = counting_buffer(4);
  int* values = map(buffer, CL_MAP_READ, 0, 16);
  if (!c.fixed) unmap(buffer, values);
  REQUIRE(values[3] == 3);  // <- map-access-violation: reads unmapped clEnqueueUnmapMemObject
  if (c.fixed) unmap(buffer, values);

  values = map(buffer, CL_MAP_READ, 0, 16);
  if (!c.fixed) unmap(buffer, values);
  upload(other, CL_TRUE, 16, values);  // <- map-access-violation: reads unmapped
  if (c.fixed) unmap(buffer, values);

  FILE* file = tmpfile();
  values = map(buffer, CL_MAP_READ, 0, 16);
  if (!c.fixed) unmap(buffer, values);
  REQUIRE(write(fileno(file), values, 16) == 16);  // <- map-access-violation: reads unmapped
  if (c.fixed) unmap(buffer, values);
  finish_and_release(buffer);
  finish_and_release(other);
}

static void use_before_the_map_is_complete(void) {
  cl_mem buffer = counting_buffer(8);
  cl_event mapped;
  int* values = clEnqueueMapBuffer(c.queue, buffer, CL_FALSE, CL_MAP_READ, 0, 32, 0, NULL, &mapped, NULL);
  OK(c.fixed ? clWaitForEvents(1, &mapped) : clFlush(c.queue));
  REQUIRE(values[7] == 7);  // <- host-access-in-flight: reads clEnqueueMapBuffer
  unmap(buffer, values);
  OK(clReleaseEvent(mapped));
  finish_and_release(buffer);
}

static void write_through_read_mapping_of_own_memory(void) {
  int* own = counting(kCount);
  cl_mem buffer = case_buffer(&c, CL_MEM_USE_HOST_PTR, kBytes, own);
  int* values = map(buffer, c.fixed ? CL_MAP_WRITE : CL_MAP_READ, 0, kBytes);
  REQUIRE(values == own);
  values[0] = 5;  // <- map-access-violation: writes CL_MAP_READ
  unmap(buffer, values);
  finish_and_release(buffer);
  free(own);
}

static void write_through_read_mapping_of_image(void) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const size_t origin[] = {2, 3, 0}, region[] = {5, 4, 1};
  int* pixels = counting(32 * 32);
  size_t pitch;
  cl_mem image = clCreateImage2D(c.context, CL_MEM_COPY_HOST_PTR, &format, 32, 32, 0, pixels, NULL);
  const cl_map_flags flags = c.fixed ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
  int* box = clEnqueueMapImage(c.queue, image, CL_TRUE, flags, origin, region, &pitch, NULL, 0, NULL, NULL, NULL);
  int* last = &box[3 * pitch / sizeof(int) + 4];
  REQUIRE(*last == 6 * 32 + 6);
  *last = -1;  // <- map-access-violation: writes image
  unmap(image, box);
  OK(clEnqueueReadImage(c.queue, image, CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){32, 32, 1}, 0, 0, pixels, 0, NULL,
                        NULL));
  for (int i = 0; c.fixed && i < 32 * 32; i++) REQUIRE(pixels[i] == (i == 6 * 32 + 6 ? -1 : i));
  finish_and_release(image);
  free(pixels);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  write_through_read_mapping();
  read_discarded_contents();
  run_past_the_end();
  add_the_offset_twice();
  use_after_unmap();
  use_before_the_map_is_complete();
  write_through_read_mapping_of_own_memory();
  write_through_read_mapping_of_image();
  return case_close(&c);
}
