// <stdio.h> for plain kernels on GPUs.
#pragma once

#include <stddef.h>

#ifdef __SPIRV__
#include <gpuintrin.h>

// This is OpenCL's printf, whose format has to be a literal in constant memory.
__attribute__((overloadable)) int __spirv_ocl_printf(const __gpu_constant char *format, ...);
#define printf(format, ...)                                                                        \
  __extension__({                                                                                  \
    static const __gpu_constant char __gantry_format[] = format;                                   \
    __spirv_ocl_printf(__gantry_format __VA_OPT__(, ) __VA_ARGS__);                                \
  })
#else
#define EOF (-1)
#define __GANTRY_FORMAT(at) __attribute__((format(printf, at, at + 1)))

#ifdef __cplusplus
extern "C" {
#endif
typedef struct FILE FILE;
extern FILE *stdout, *stderr;

__GANTRY_FORMAT(1) int printf(const char *format, ...);
__GANTRY_FORMAT(2) int fprintf(FILE *stream, const char *format, ...);
__GANTRY_FORMAT(3) int snprintf(char *text, size_t room, const char *format, ...);
int puts(const char *text);
int fputs(const char *text, FILE *stream);
int putchar(int character);
int fflush(FILE *stream);
#ifdef __cplusplus
}
#endif
#endif
