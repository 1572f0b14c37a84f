// Kernels leave the part of a buffer or an allocation that the program has declared with clvet_limit.
// expect: marked
// mode: default
#include <clvet/clvet.h>

#include "launches.h"

static const char* kSource =
    KERNEL(fill) I "  out[a + i] = 1; }\n"
    KERNEL(scatter) I "  out[a + (int)in[i]] = 1; }\n"
    KERNEL(if_given) "  if (out) out[a] = 1; }\n"
    "kernel void follow(global ulong *links, int a) { ((global float *)links[0])[a] = 1; }\n";

static void follow(void* pointer, int index) {
  cl_kernel kernel = new_kernel(program, "follow");
  cl_mem links = case_buffer(&c, CL_MEM_COPY_HOST_PTR, sizeof pointer, &pointer);
  OK(clSetKernelArg(kernel, 0, sizeof links, &links));
  OK(clSetKernelArg(kernel, 1, sizeof index, &index));
  OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointer, &pointer));
  OK(launch(kernel, 1));
  OK(clFinish(c.queue));
  RELEASE(links);
  RELEASE(kernel);
}

static void with_svm(cl_mem in) {
  float* arena = clSVMAlloc(c.context, CL_MEM_READ_WRITE, 1024, 0);
  cl_kernel kernel = new_kernel(program, "fill");
  const int zero = 0;
  OK(clSetKernelArgSVMPointer(kernel, 0, arena + 64));
  OK(clSetKernelArg(kernel, 1, sizeof in, &in));
  OK(clSetKernelArg(kernel, 2, sizeof zero, &zero));
  OK(clSetKernelArg(kernel, 3, sizeof zero, &zero));
  clvet_limit(arena + 64, 0, 64);
  OK(launch(kernel, PICK(16, 17)));  // <- kernel-out-of-bounds: declared 256 320
  OK(clFinish(c.queue));
  RELEASE(kernel);

  // Where any address of the host is valid, a pointer that is loaded from memory has no known object.
  const cl_device_info system_usm = 0x4194;
  SKIP_UNLESS(!(device_number(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) &&
              !device_number(system_usm));
  follow(arena, PICK(79, 80));  // <- kernel-out-of-bounds: declared 320
  clvet_limit(arena, 512, 64);
  follow(arena, PICK(128, 127));  // <- kernel-out-of-bounds: declared 512
  clvet_limit(arena, 0, SIZE_MAX);
  follow(arena, 0);
  follow(arena, 255);
  clSVMFree(c.context, arena);
}

int main(int argc, char** argv) {
  c = case_open(argc, argv);
  program = built_program(kSource, "");
  cl_mem in = floats(8), first = floats(256), second = floats(256), third = floats(256);

  clvet_limit(first, 0, 400);
  run_on("fill", first, in, (Shape){{PICK(100, 101)}});  // <- kernel-out-of-bounds: declared 400 1024
  clvet_limit(second, 400, 400);
  run_on("scatter", second, in, (Shape){{8}, .a = PICK(192, 193)});  // <- kernel-out-of-bounds: declared 800
  cl_mem fourth = floats(256), fifth = floats(256);
  clvet_limit(fourth, 400, 400);
  clvet_limit(fifth, 400, 400);
  run_on("fill", fourth, in, (Shape){{100}, .a = PICK(100, 99)});  // <- kernel-out-of-bounds: declared before 396
  run_on("scatter", fifth, in, (Shape){{8}, .a = PICK(100, 99)});  // <- kernel-out-of-bounds: declared before 396
  RELEASE(fourth);
  RELEASE(fifth);
  clvet_limit(third, 0, PICK(8, 0));
  run_on("if_given", third, in, (Shape){{1}, .a = 1});  // <- kernel-out-of-bounds: declared

  // A limit counts for the launches after it, whenever their arguments were set.
  cl_kernel kernel = new_kernel(program, "scatter");
  const int base = 200;
  OK(clSetKernelArg(kernel, 0, sizeof first, &first));
  OK(clSetKernelArg(kernel, 1, sizeof in, &in));
  OK(clSetKernelArg(kernel, 2, sizeof base, &base));
  OK(clSetKernelArg(kernel, 3, sizeof base, &base));
  clvet_limit(first, 0, SIZE_MAX);
  cl_event gate = new_user_event();
  OK(clEnqueueBarrierWithWaitList(c.queue, 1, &gate, NULL));
  OK(launch(kernel, 8));
  clvet_limit(first, 0, PICK(832, 828));
  OK(launch(kernel, 8));  // <- kernel-out-of-bounds: declared 828
  clvet_limit(first, 0, 4);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(c.queue));

  // Transfers and sub-buffers are not limited.
  cl_mem part = new_sub_buffer(first, 0, 1024);
  run_on("fill", part, in, (Shape){{256}});
  OK(fill(c.queue, first, 0, 1024, NULL, NULL));

  clvet_limit(first, 1000, PICK(24, 25));  // <- invalid-argument: clvet_limit 1000 25 1024
  run_on("fill", first, in, (Shape){{6}, .a = 250});
  clvet_limit(PICK((void*)first, (void*)&first), 0, 4);   // <- invalid-argument: clvet_limit address
  clvet_limit(PICK((void*)first, (void*)c.queue), 0, 4);  // <- invalid-argument: clvet_limit queue
  clvet_limit(PICK(first, NULL), 0, 4);                   // <- invalid-argument: clvet_limit NULL
  RELEASE(part);
  clvet_limit(PICK(first, part), 0, 4);  // <- invalid-argument: clvet_limit released

  SKIP_UNLESS(device_number(CL_DEVICE_SVM_CAPABILITIES) != 0);
  with_svm(in);
  RELEASE(gate);
  RELEASE(kernel);
  RELEASE(in);
  RELEASE(first);
  RELEASE(second);
  RELEASE(third);
  RELEASE(program);
  return case_close(&c);
}
