// Regions that leave their image, or the buffer that it is copied to.
// expect: marked
// also: invalid-argument
// mode: api
#include "marked.h"

static char pixels[64 * 8 * 4];
static const size_t kOrigin[3] = {0}, kAll[3] = {16, 8, 1}, kTile[3] = {4, 4, 1};

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_IMAGE_SUPPORT));
  cl_mem image = new_image(0, 16, 8), buffer = new_buffer(0, 512);
  const size_t in_bytes[3] = {64, 8, 1}, swapped[3] = {8, 16, 1};
  // <- transfer-out-of-bounds: 64 16 pixels
  TRY(clEnqueueReadImage(c.queue, image, CL_TRUE, kOrigin, PICK(kAll, in_bytes), 0, 0, pixels, KEEP_FROM_DEVICE, NULL));
  // <- transfer-out-of-bounds: swapped
  TRY(clEnqueueWriteImage(c.queue, image, CL_TRUE, kOrigin, PICK(kAll, swapped), 0, 0, pixels, KEEP_FROM_DEVICE, NULL));
  const size_t corner[3] = {12, PICK(4, 5), 0}, beside[3] = {PICK(4, 3), 0, 0};
  // <- transfer-out-of-bounds: fills 9 8
  TRY(clEnqueueFillImage(c.queue, image, pixels, corner, kTile, KEEP_FROM_DEVICE, NULL));
  // <- transfer-out-of-bounds: overlaps
  TRY(clEnqueueCopyImage(c.queue, image, image, kOrigin, beside, kTile, KEEP_FROM_DEVICE, NULL));
  // <- transfer-out-of-bounds: writes 512 4
  TRY(clEnqueueCopyImageToBuffer(c.queue, image, buffer, kOrigin, kAll, PICK(0, 4), KEEP_FROM_DEVICE, NULL));
  // <- transfer-out-of-bounds: reads 64 452
  TRY(clEnqueueCopyBufferToImage(c.queue, buffer, image, PICK(448, 452), kOrigin, kTile, KEEP_FROM_DEVICE, NULL));

  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 4, .image_array_size = 3};
  cl_mem layers = clCreateImage(c.context, 0, &kRgba8, &shape, NULL, NULL);
  const size_t layer[3] = {0, 0, PICK(2, 3)};
  // <- transfer-out-of-bounds: array 4 3
  TRY(clEnqueueWriteImage(c.queue, layers, CL_TRUE, layer, kTile, 0, 0, pixels, KEEP_FROM_DEVICE, NULL));
  OK(clFinish(c.queue));
  RELEASE(layers);
  RELEASE(buffer);
  RELEASE(image);
  return case_close(&c);
}
