// printf and its relatives. The host parses the format; dev.gantry.handler.libc.PrintCalls says
// how.
#include "streams.h"
#include <stdarg.h>

// On both kinds of GPU a va_list is the address of the arguments. AMD's leaves no gaps.
#ifdef __AMDGPU__
enum { PRINT = LIBC_PRINT_STDOUT_PACKED, FORMAT = LIBC_FORMAT_PACKED };
#else
enum { PRINT = LIBC_PRINT_STDOUT, FORMAT = LIBC_FORMAT };
#endif

struct answer {
  int64_t result;
  const char *string;
  int64_t max_length;
  uintptr_t inverted_string; // Shows that the server has set the length, which LLVM's does not.
};

static int send_format(gantry_rpc_call *call, const char *format, va_list arguments) {
  gantry_rpc_send_bytes(call, format, length_of(format) + 1);
  gantry_rpc_send_bytes(call, arguments, receive_word(call));
  for (struct answer answer;;) {
    gantry_rpc_receive(call, &answer, sizeof answer);
    if (!in_any_lane(call, answer.string))
      return answer.result;
    bool bounded = answer.inverted_string == ~(uintptr_t)answer.string && answer.max_length >= 0;
    gantry_rpc_send_bytes(call, answer.string,
                          !answer.string ? 0
                          : bounded      ? bounded_length(answer.string, answer.max_length)
                                         : length_of(answer.string) + 1);
  }
}

REPLACEABLE int vfprintf(FILE *stream, const char *format, va_list arguments) {
  gantry_rpc_call call;
  open_for_stream(&call, PRINT, stream);
  int result = send_format(&call, format, arguments);
  gantry_rpc_close(&call);
  return result;
}

REPLACEABLE int vsnprintf(char *text, size_t room, const char *format, va_list arguments) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, FORMAT);
  send_format(&call, format, arguments);
  size_t length = gantry_rpc_receive_bytes(&call, text, room);
  gantry_rpc_close(&call);
  if (room)
    text[length < room ? length : room - 1] = '\0';
  return length;
}

// clang turns printf into this on NVIDIA.
REPLACEABLE int vprintf(const char *format, va_list arguments) {
  return vfprintf(STDOUT, format, arguments);
}

REPLACEABLE int vsprintf(char *text, const char *format, va_list arguments) {
  return vsnprintf(text, SIZE_MAX, format, arguments);
}

#define WITH_ARGUMENTS(expression)                                                                 \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  int result = expression;                                                                         \
  va_end(arguments);                                                                               \
  return result

REPLACEABLE int printf(const char *format, ...) {
  WITH_ARGUMENTS(vfprintf(STDOUT, format, arguments));
}

REPLACEABLE int fprintf(FILE *stream, const char *format, ...) {
  WITH_ARGUMENTS(vfprintf(stream, format, arguments));
}

REPLACEABLE int snprintf(char *text, size_t room, const char *format, ...) {
  WITH_ARGUMENTS(vsnprintf(text, room, format, arguments));
}

REPLACEABLE int sprintf(char *text, const char *format, ...) {
  WITH_ARGUMENTS(vsprintf(text, format, arguments));
}
