// Mappings of images, whose rows interleave in memory without overlapping.
// expect: marked
// mode: api
#include "marked.h"

static void* map_tile(cl_mem image, cl_map_flags flags, size_t x, size_t width, size_t height) {
  const size_t origin[3] = {x, 0, 0}, region[3] = {width, height, 1};
  size_t pitch;
  return clEnqueueMapImage(c.queue, image, CL_TRUE, flags, origin, region, &pitch, NULL, 0, NULL, NULL, NULL);
}

static void unmap(cl_mem memory, void* pointer) {
  if (pointer) OK(clEnqueueUnmapMemObject(c.queue, memory, pointer, 0, NULL, NULL));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_IMAGE_SUPPORT));
  cl_mem image = new_image(0, 16, 8), buffer = new_buffer(0, 64);
  void* left = map_tile(image, CL_MAP_WRITE, 0, 8, 8);
  // <- map-overlap: image #1
  void* right = map_tile(image, CL_MAP_WRITE, PICK(8, 7), 8, 8);
  unmap(image, right);
  if (c.fixed) unmap(image, left);
  const size_t origin[3] = {0}, corner[3] = {4, 4, 1};
  // <- used-while-mapped: clEnqueueCopyImageToBuffer image #1
  OK(clEnqueueCopyImageToBuffer(c.queue, image, buffer, origin, corner, 0, 0, NULL, NULL));
  if (!c.fixed) unmap(image, left);

  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 16, .buffer = buffer};
  cl_mem view = clCreateImage(c.context, 0, &kRgba8, &shape, NULL, NULL);
  void* bytes = clEnqueueMapBuffer(c.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL);
  if (c.fixed) unmap(buffer, bytes);
  const size_t row[3] = {16, 1, 1};
  const char pixels[64] = {0};
  // <- used-while-mapped: image #2 buffer #1
  OK(clEnqueueWriteImage(c.queue, view, CL_TRUE, origin, row, 0, 0, pixels, 0, NULL, NULL));
  if (!c.fixed) unmap(buffer, bytes);

  OK(clFinish(c.queue));
  RELEASE(view);
  RELEASE(buffer);
  RELEASE(image);
  return case_close(&c);
}
