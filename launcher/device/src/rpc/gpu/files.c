// The rest of <stdio.h>.
#include "streams.h"

static int64_t ask(enum opcode opcode, uint64_t first, uint64_t second, uint64_t third) {
  uint64_t words[] = {first, second, third};
  gantry_rpc_exchange(opcode, words, sizeof words);
  return words[0];
}

static void open_with_string(gantry_rpc_call *call, enum opcode opcode, const char *string) {
  gantry_rpc_open(call, opcode);
  gantry_rpc_send_bytes(call, string, length_of(string) + 1);
}

static size_t write_bytes(FILE *stream, const void *data, size_t bytes) {
  gantry_rpc_call call;
  open_for_stream(&call, LIBC_WRITE_STDOUT, stream);
  gantry_rpc_send_bytes(&call, data, bytes);
  return receive_last_word(&call);
}

static size_t read_bytes(FILE *stream, void *data, size_t bytes) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, LIBC_READ);
  SEND_WORDS(&call, bytes, (uintptr_t)stream);
  gantry_rpc_receive_bytes(&call, data, bytes);
  return receive_last_word(&call);
}

REPLACEABLE size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
  return size && count ? write_bytes(stream, data, size * count) / size : 0;
}

REPLACEABLE int fputs(const char *text, FILE *stream) {
  size_t length = length_of(text);
  return write_bytes(stream, text, length) == length ? 1 : END_OF_FILE;
}

REPLACEABLE int puts(const char *text) {
  size_t length = length_of(text);
  gantry_rpc_call call;
  gantry_rpc_open(&call, LIBC_WRITE_LINE);
  gantry_rpc_send_bytes(&call, text, length);
  return receive_last_word(&call) > length ? (int)length + 1 : END_OF_FILE;
}

REPLACEABLE int fputc(int character, FILE *stream) {
  unsigned char byte = character;
  return write_bytes(stream, &byte, 1) ? byte : END_OF_FILE;
}

REPLACEABLE int putc(int character, FILE *stream) { return fputc(character, stream); }
REPLACEABLE int putchar(int character) { return fputc(character, STDOUT); }

REPLACEABLE size_t fread(void *data, size_t size, size_t count, FILE *stream) {
  return size && count ? read_bytes(stream, data, size * count) / size : 0;
}

REPLACEABLE char *fgets(char *text, int room, FILE *stream) {
  if (room < 1)
    return NULL;
  gantry_rpc_call call;
  gantry_rpc_open(&call, LIBC_READ_LINE);
  SEND_WORDS(&call, room, (uintptr_t)stream);
  size_t bytes = gantry_rpc_receive_bytes(&call, text, room);
  gantry_rpc_close(&call);
  return bytes ? text : NULL;
}

REPLACEABLE int fgetc(FILE *stream) {
  unsigned char byte;
  return read_bytes(stream, &byte, 1) ? byte : END_OF_FILE;
}

REPLACEABLE int getc(FILE *stream) { return fgetc(stream); }
REPLACEABLE int getchar(void) { return fgetc(STDIN); }

REPLACEABLE int ungetc(int character, FILE *stream) {
  return ask(LIBC_PUSH_BACK, character, (uintptr_t)stream, 0);
}

REPLACEABLE FILE *fopen(const char *path, const char *mode) {
  char packet[GANTRY_RPC_PACKET_BYTES] = {0};
  __builtin_memcpy(packet, mode, bounded_length(mode, sizeof packet - 1));
  gantry_rpc_call call;
  open_with_string(&call, LIBC_OPEN, path);
  gantry_rpc_send(&call, packet, sizeof packet);
  return (FILE *)receive_last_word(&call);
}

REPLACEABLE int fclose(FILE *stream) { return ask(LIBC_CLOSE, (uintptr_t)stream, 0, 0); }
REPLACEABLE int fflush(FILE *stream) { return ask(LIBC_FLUSH, (uintptr_t)stream, 0, 0); }
REPLACEABLE int feof(FILE *stream) { return ask(LIBC_IS_AT_END, (uintptr_t)stream, 0, 0); }
REPLACEABLE int ferror(FILE *stream) { return ask(LIBC_HAS_ERROR, (uintptr_t)stream, 0, 0); }
REPLACEABLE void clearerr(FILE *stream) { ask(LIBC_CLEAR_ERROR, (uintptr_t)stream, 0, 0); }
REPLACEABLE long ftell(FILE *stream) { return ask(LIBC_TELL, (uintptr_t)stream, 0, 0); }

REPLACEABLE int fseek(FILE *stream, long offset, int origin) {
  return ask(LIBC_SEEK, (uintptr_t)stream, offset, origin);
}

REPLACEABLE void rewind(FILE *stream) {
  fseek(stream, 0, 0);
  clearerr(stream);
}

REPLACEABLE int remove(const char *path) {
  gantry_rpc_call call;
  open_with_string(&call, LIBC_REMOVE, path);
  return receive_last_word(&call);
}

REPLACEABLE int rename(const char *from, const char *to) {
  gantry_rpc_call call;
  open_with_string(&call, LIBC_RENAME, from);
  gantry_rpc_send_bytes(&call, to, length_of(to) + 1);
  return receive_last_word(&call);
}

// The null command asks whether there is a shell.
REPLACEABLE int system(const char *command) {
  gantry_rpc_call call;
  open_with_string(&call, LIBC_SYSTEM, command ?: "exit 0");
  int status = receive_last_word(&call);
  return command ? status : status == 0;
}
