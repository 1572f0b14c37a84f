// Wrong formats, sizes, pitches and regions for images and samplers.
// expect: marked
// mode: api
// not-on: NVIDIA, which crashes on the wrong filter mode
#include "marked.h"

static char pixels[16 * 8 * 16];
static const size_t kOrigin[3] = {0}, kAll[3] = {16, 8, 1};

static cl_mem image_of(cl_image_format format, cl_image_desc shape, void* data) {
  return clCreateImage(c.context, data ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, data, NULL);
}

static void making(void) {
  const cl_image_desc plain = {CL_MEM_OBJECT_IMAGE2D, 16, 8};
  const cl_image_format swapped = {CL_UNSIGNED_INT8, CL_RGBA}, packed = {CL_RGBA, CL_UNORM_SHORT_565};
  const cl_image_format three_channels = {CL_RGB, CL_FLOAT};
  // <- invalid-argument: swapped
  MAKE(image_of(PICK(kRgba8, swapped), plain, NULL));
  // <- invalid-argument: CL_UNORM_SHORT_565 packed
  MAKE(image_of(PICK(kRgba8, packed), plain, NULL));
  // <- invalid-argument: CL_RGB CL_FLOAT CL_IMAGE_FORMAT_NOT_SUPPORTED
  MAKE(image_of(PICK(kRgba8, three_channels), plain, NULL));

  const size_t widest = device_number(CL_DEVICE_IMAGE2D_MAX_WIDTH);
  // <- invalid-argument: image_width
  MAKE(clCreateImage2D(c.context, 0, &kRgba8, widest + PICK(0, 1), 1, 0, NULL, NULL));
  // <- invalid-argument: image_height 0
  MAKE(clCreateImage2D(c.context, 0, &kRgba8, 16, PICK(1, 0), 0, NULL, NULL));
  // <- invalid-argument: image_row_pitch 16 64 pixels
  MAKE(clCreateImage2D(c.context, CL_MEM_COPY_HOST_PTR, &kRgba8, 16, 8, PICK(64, 16), pixels, NULL));
  // <- invalid-argument: image_row_pitch host_ptr
  MAKE(clCreateImage2D(c.context, 0, &kRgba8, 16, 8, PICK(0, 64), NULL, NULL));
  // <- invalid-argument: image_depth 1
  MAKE(clCreateImage3D(c.context, 0, &kRgba8, 4, 4, PICK(2, 1), 0, 0, NULL, NULL));

  cl_image_desc shape = plain;
  shape.image_depth = shape.image_array_size = 12345; /* A 2D image ignores both. */
  shape.image_type = PICK(CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_BUFFER);
  // <- invalid-argument: image_type CL_MEM_OBJECT_BUFFER
  MAKE(image_of(kRgba8, shape, NULL));
  shape = plain;
  shape.buffer = PICK(NULL, (cl_mem)0x5a5a5a5a);
  // <- invalid-argument: mem_object clear
  MAKE(image_of(kRgba8, shape, NULL));

  cl_mem buffer = new_buffer(0, 64);
  const cl_image_desc view = {CL_MEM_OBJECT_IMAGE1D_BUFFER, PICK(16, 17), .buffer = buffer};
  // <- invalid-argument: 68 64
  MAKE(image_of(kRgba8, view, NULL));
  RELEASE(buffer);
}

static void commands(void) {
  const cl_image_format floats = {CL_RGBA, CL_FLOAT};
  cl_mem image = new_image(0, 16, 8), buffer = new_buffer(0, sizeof pixels);
  cl_mem other = clCreateImage2D(c.context, 0, PICK(&kRgba8, &floats), 16, 8, 0, NULL, NULL);
  const size_t flat[3] = {16, 8, PICK(1, 0)}, lifted[3] = {0, 0, PICK(0, 1)};
  // <- invalid-argument: region 0
  TRY(clEnqueueReadImage(c.queue, image, CL_TRUE, kOrigin, flat, 0, 0, pixels, 0, NULL, NULL));
  // <- invalid-argument: origin 2D
  TRY(clEnqueueReadImage(c.queue, image, CL_TRUE, lifted, kAll, 0, 0, pixels, 0, NULL, NULL));
  // <- invalid-argument: pitch 16 64
  TRY(clEnqueueWriteImage(c.queue, image, CL_TRUE, kOrigin, kAll, PICK(64, 16), 0, pixels, 0, NULL, NULL));
  // <- invalid-argument: slice 512
  TRY(clEnqueueWriteImage(c.queue, image, CL_TRUE, kOrigin, kAll, 0, PICK(0, 512), pixels, 0, NULL, NULL));
  // <- invalid-argument: CL_UNSIGNED_INT8 CL_FLOAT
  TRY(clEnqueueCopyImage(c.queue, image, other, kOrigin, kOrigin, kAll, 0, NULL, NULL));
  // <- invalid-argument: image buffer CL_INVALID_MEM_OBJECT
  TRY(clEnqueueReadBuffer(c.queue, PICK(buffer, image), CL_TRUE, 0, 4, pixels, KEEP_FROM_DEVICE, NULL));
  size_t pitch;
  size_t* place = PICK(&pitch, NULL);
  // <- invalid-argument: image_row_pitch
  void* map = clEnqueueMapImage(c.queue, image, CL_TRUE, CL_MAP_READ, kOrigin, kAll, place, NULL, 0, NULL, NULL, NULL);
  if (map) OK(clEnqueueUnmapMemObject(c.queue, image, map, 0, NULL, NULL));
  OK(clFinish(c.queue));
  RELEASE(other);
  RELEASE(buffer);
  RELEASE(image);
}

static void samplers(void) {
  // <- invalid-argument: CL_FILTER_NEAREST addressing
  MAKE(clCreateSampler(c.context, CL_FALSE, PICK(CL_ADDRESS_NONE, CL_FILTER_NEAREST), CL_FILTER_NEAREST, NULL));
  // <- invalid-argument: CL_ADDRESS_REPEAT normalised
  MAKE(clCreateSampler(c.context, PICK(CL_TRUE, CL_FALSE), CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, NULL));
  const cl_sampler_properties properties[] = {CL_SAMPLER_FILTER_MODE, PICK(CL_FILTER_LINEAR, 0x20), 0};
  // <- invalid-argument: 0x20 CLK_
  MAKE(clCreateSamplerWithProperties(c.context, properties, NULL));
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  SKIP_UNLESS(device_number(CL_DEVICE_IMAGE_SUPPORT));
  making();
  commands();
  samplers();
  return case_close(&c);
}
