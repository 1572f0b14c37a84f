// Each element is something that only the driver's compiler knows. QUOTED and TWICE come from the build options.
#define JOIN(a, b) a##b
#define HAS(name) defined(JOIN(__, name))

__kernel void predefined(__global int* out) {
  *out++ = __OPENCL_VERSION__;
  *out++ = __OPENCL_C_VERSION__;
  *out++ = __clang_major__ * 100 + __clang_minor__;
  *out++ = sizeof __VERSION__;
  *out++ = __has_builtin(__builtin_ia32_pause) + 2 * __has_builtin(__nvvm_bar_sync) + 4 * __has_builtin(__builtin_clz);
  *out++ = __has_attribute(force_align_arg_pointer) + 2 * __has_attribute(no_such_attribute);
  *out++ = __has_extension(c_generic_selections) + 2 * __has_feature(address_sanitizer);
  *out++ = __BIGGEST_ALIGNMENT__;
  *out++ = __LINE__ + 100 * __COUNTER__ + 1000 * __COUNTER__;
  *out++ = QUOTED + TWICE(3);
#if HAS(x86_64__)
  *out++ = __x86_64__;
#elif defined __SPIR__
  *out++ = 2;
#else
  *out++ = 3;
#endif
#if __has_include("no such header.h") || __SSE2__ > 0
  *out++ = 1;
#endif
#ifdef __OPTIMIZE__
  *out++ = 4;
#endif
#ifdef cl_khr_fp16
  *out++ = 5;
#endif
#ifdef __FAST_RELAXED_MATH__
  *out++ = 6;
#endif
}
