/* CL(Finish)(queue) calls clFinish and counts the call. With -DOPENED the loader comes from dlopen. */
#include <dlfcn.h>
#include <stdatomic.h>

#include "case.h"

static atomic_int calls;

#ifdef OPENED
#define CL(name) (calls++, (__typeof__(&cl##name))dlsym(dlopen(OPENED, RTLD_NOW | RTLD_LOCAL), "cl" #name))
#else
#define CL(name) (calls++, cl##name)
#endif

static Case counted_open(void) {
  Case c = {0};
  OK(CL(GetPlatformIDs)(1, &c.platform, NULL));
  OK(CL(GetDeviceIDs)(c.platform, CL_DEVICE_TYPE_ALL, 1, &c.device, NULL));
  REQUIRE(c.context = CL(CreateContext)(NULL, 1, &c.device, NULL, NULL, NULL));
  REQUIRE(c.queue = CL(CreateCommandQueue)(c.context, c.device, 0, NULL));
  return c;
}

/* Prints the number of calls. */
static int counted_close(Case* c) {
  OK(CL(ReleaseCommandQueue)(c->queue));
  OK(CL(ReleaseContext)(c->context));
  printf("%d\n", calls);
  return 0;
}
