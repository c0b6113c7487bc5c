// What flang calls for PRINT, WRITE, FLUSH and STOP (flang/Runtime/io-api.h and stop.h). The host
// collects a statement's steps and runs them at its end; dev.gantry.handler.fortran.Statement has
// the same numbers.
#include "../fortran/derived.h"
#include "client.h"

// A cookie is odd, and has the host's number for the statement above that bit.
typedef uintptr_t cookie;

#if ON_GPU
#define RUNTIME(name) _FortranA##name
#define UNLESS_OURS(name, ...)
#else
// On the host device the linker sends flang's calls here. Those for other statements, such as READ,
// go on to the image's own copy of the runtime.
#define RUNTIME(name) __wrap__FortranA##name
#define UNLESS_OURS(name, ...)                                                                     \
  extern                                                                                           \
      __attribute__((weak, visibility("default"))) typeof(RUNTIME(name)) __real__FortranA##name;   \
  if (statement % 2 == 0)                                                                          \
  return __real__FortranA##name(statement, ##__VA_ARGS__)
#endif

enum kind { LIST, FORMATTED, UNFORMATTED, FLUSH, INTERNAL_LIST, INTERNAL_FORMATTED };
enum action {
  ITEMS,
  HANDLERS,
  MESSAGE,
  UNSUPPORTED,
  ADVANCE,
  DECIMAL,
  DELIM,
  ROUND,
  SIGN,
  POS,
  REC
};

// Contiguous elements.
struct array {
  const void *base;
  size_t element_bytes, count;
};

__attribute__((noinline)) static bool step(cookie statement, enum action action, uint64_t first,
                                           struct array data) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, FORTRAN_STEP);
  SEND_WORDS(&call, statement / 2, action, first, data.element_bytes, data.count);
  gantry_rpc_send_buffer(&call, data.base, data.element_bytes * data.count);
  gantry_rpc_close(&call);
  return true;
}

static bool refuse(cookie statement, const char *what) {
  return step(statement, UNSUPPORTED, 0, (struct array){what, 1, length_of(what)});
}

// The format is in a descriptor if it is an array.
struct format {
  const char *text;
  size_t bytes;
  const struct descriptor *array;
};

__attribute__((noinline)) static cookie begin(enum kind kind, int unit, struct format format,
                                              struct array internal, const char *file, int line) {
  if (format.array) {
    format.text = format.array->base;
    format.bytes =
        is_contiguous(format.array) * count_of(format.array) * format.array->element_bytes;
  }
  gantry_rpc_call call;
  gantry_rpc_open(&call, FORTRAN_BEGIN);
  SEND_WORDS(&call, kind, unit, line, (uintptr_t)internal.base, internal.element_bytes);
  gantry_rpc_send_buffer(&call, format.text, format.bytes);
  gantry_rpc_send_buffer(&call, file, file ? length_of(file) : 0);
  gantry_rpc_send_buffer(&call, internal.base, internal.element_bytes * internal.count);
  cookie statement = 2 * receive_last_word(&call) + 1;
  if (format.array && !is_contiguous(format.array))
    refuse(statement, "with a format whose elements are apart");
  return statement;
}

static cookie begin_on_records(enum kind kind, const struct descriptor *unit, struct format format,
                               const char *file, int line) {
  bool usable = unit->type == CHARACTER && is_contiguous(unit);
  struct array records = {unit->base, unit->element_bytes, usable ? count_of(unit) : 0};
  cookie statement = begin(kind, 0, format, records, file, line);
  if (!usable)
    refuse(statement, "to an internal unit that is wide, or whose records are apart");
  return statement;
}

#define NONE(type) ((struct type){0})
#define FORMAT_PARAMETERS const char *text, size_t bytes, const struct descriptor *array
#define FORMAT ((struct format){text, bytes, array})
#define SCRATCH void **scratch __attribute__((unused)), size_t room __attribute__((unused))
#define POSITION const char *file, int line

#define BEGIN_ON_UNIT(name, kind)                                                                  \
  cookie RUNTIME(name)(int unit, POSITION) {                                                       \
    return begin(kind, unit, NONE(format), NONE(array), file, line);                               \
  }
BEGIN_ON_UNIT(ioBeginExternalListOutput, LIST)
BEGIN_ON_UNIT(ioBeginUnformattedOutput, UNFORMATTED)
BEGIN_ON_UNIT(ioBeginFlush, FLUSH)

cookie RUNTIME(ioBeginExternalFormattedOutput)(FORMAT_PARAMETERS, int unit, POSITION) {
  return begin(FORMATTED, unit, FORMAT, NONE(array), file, line);
}

cookie RUNTIME(ioBeginInternalListOutput)(char *unit, size_t length, SCRATCH, POSITION) {
  return begin(INTERNAL_LIST, 0, NONE(format), (struct array){unit, length, 1}, file, line);
}

cookie RUNTIME(ioBeginInternalFormattedOutput)(char *unit, size_t length, FORMAT_PARAMETERS,
                                               SCRATCH, POSITION) {
  return begin(INTERNAL_FORMATTED, 0, FORMAT, (struct array){unit, length, 1}, file, line);
}

cookie RUNTIME(ioBeginInternalArrayListOutput)(const struct descriptor *unit, SCRATCH, POSITION) {
  return begin_on_records(INTERNAL_LIST, unit, NONE(format), file, line);
}

cookie RUNTIME(ioBeginInternalArrayFormattedOutput)(const struct descriptor *unit,
                                                    FORMAT_PARAMETERS, SCRATCH, POSITION) {
  return begin_on_records(INTERNAL_FORMATTED, unit, FORMAT, file, line);
}

void RUNTIME(ioEnableHandlers)(cookie statement, bool status, bool error, bool end,
                               bool end_of_record, bool message) {
  UNLESS_OURS(ioEnableHandlers, status, error, end, end_of_record, message);
  step(statement, HANDLERS, status | error << 1 | end << 2 | end_of_record << 3 | message << 4,
       NONE(array));
}

void RUNTIME(ioGetIoMsg)(cookie statement, char *message, size_t length) {
  UNLESS_OURS(ioGetIoMsg, message, length);
  step(statement, MESSAGE, (uintptr_t)message, (struct array){NULL, length, 0});
}

#define SET_KEYWORD(name, action)                                                                  \
  bool RUNTIME(name)(cookie statement, const char *keyword, size_t length) {                       \
    UNLESS_OURS(name, keyword, length);                                                            \
    return step(statement, action, 0, (struct array){keyword, 1, length});                         \
  }
SET_KEYWORD(ioSetAdvance, ADVANCE)
SET_KEYWORD(ioSetDecimal, DECIMAL)
SET_KEYWORD(ioSetDelim, DELIM)
SET_KEYWORD(ioSetRound, ROUND)
SET_KEYWORD(ioSetSign, SIGN)

#define SET_NUMBER(name, action)                                                                   \
  bool RUNTIME(name)(cookie statement, int64_t number) {                                           \
    UNLESS_OURS(name, number);                                                                     \
    return step(statement, action, number, NONE(array));                                           \
  }
SET_NUMBER(ioSetPos, POS)
SET_NUMBER(ioSetRec, REC)

#define OUTPUT_SCALAR(name, type, code)                                                            \
  bool RUNTIME(name)(cookie statement, type value) {                                               \
    UNLESS_OURS(name, value);                                                                      \
    return step(statement, ITEMS, code, (struct array){&value, sizeof value, 1});                  \
  }
OUTPUT_SCALAR(ioOutputInteger8, int8_t, INT8)
OUTPUT_SCALAR(ioOutputInteger16, int16_t, INT16)
OUTPUT_SCALAR(ioOutputInteger32, int32_t, INT32)
OUTPUT_SCALAR(ioOutputInteger64, int64_t, INT64)
OUTPUT_SCALAR(ioOutputInteger128, __int128, INT128)
OUTPUT_SCALAR(ioOutputReal32, float, FLOAT)
OUTPUT_SCALAR(ioOutputReal64, double, DOUBLE)
OUTPUT_SCALAR(ioOutputLogical, bool, LOGICAL)

#define OUTPUT_COMPLEX(name, type, code)                                                           \
  bool RUNTIME(name)(cookie statement, type real, type imaginary) {                                \
    UNLESS_OURS(name, real, imaginary);                                                            \
    type parts[] = {real, imaginary};                                                              \
    return step(statement, ITEMS, code, (struct array){parts, sizeof parts, 1});                   \
  }
OUTPUT_COMPLEX(ioOutputComplex32, float, COMPLEX32)
OUTPUT_COMPLEX(ioOutputComplex64, double, COMPLEX64)

bool RUNTIME(ioOutputAscii)(cookie statement, const char *text, size_t length) {
  UNLESS_OURS(ioOutputAscii, text, length);
  return step(statement, ITEMS, CHARACTER, (struct array){text, length, 1});
}

// The input and output procedures that interfaces in a statement's scope give to types.
struct procedures {
  size_t count;
  const struct {
    const struct derived *type;
    void *procedure;
    uint64_t kind_and_flags;
  } *entries;
};

static bool defines_output(const struct derived *type, const struct procedures *procedures) {
  for (size_t index = 0; procedures && index < procedures->count; index++)
    if (procedures->entries[index].type == type)
      return true;
  return type->special_bindings & BINDS_OUTPUT;
}

// Returns why it could not, or null. Components go out in their order, as a list of them would.
static const char *output_object(cookie statement, char *object, const struct derived *type,
                                 const struct procedures *procedures) {
  struct walk walk;
  walk.depth = 0;
  for (walk_into(&walk, object, type, 1); walk.depth;) {
    if (defines_output(walk.levels[walk.depth - 1].type, procedures))
      return "with a derived type's own output procedure";
    char *at;
    const struct component *it = walk_on(&walk, &at);
    if (!it)
      continue;
    if (it->genre != DATA_COMPONENT)
      return "a derived type that has a pointer or allocatable component";
    if (it->category != RECORDS)
      step(statement, ITEMS, type_of(it->category, it->kind),
           (struct array){at, element_bytes_of_component(it), count_of_component(it)});
    else if (!walk_into(&walk, at, derived_of_component(it), count_of_component(it)))
      return "a derived type whose components are nested more than 16 deep";
  }
  return NULL;
}

bool RUNTIME(ioOutputDerivedType)(cookie statement, const struct descriptor *it,
                                  const struct procedures *procedures) {
  UNLESS_OURS(ioOutputDerivedType, it, procedures);
  const char *obstacle = NULL;
  for (size_t index = 0, count = count_of(it); index < count && !obstacle; index++)
    obstacle = output_object(statement, element_at(it, index), derived_of(it), procedures);
  return !obstacle || refuse(statement, obstacle);
}

// Elements that lie apart are gathered, as many at a time as fit on the stack.
bool RUNTIME(ioOutputDescriptor)(cookie statement, const struct descriptor *it) {
  UNLESS_OURS(ioOutputDescriptor, it);
  _Alignas(16) char gathered[256];
  size_t count = count_of(it), each = it->element_bytes;
  if (is_contiguous(it) || each == 0)
    return step(statement, ITEMS, it->type, (struct array){it->base, each, count});
  for (size_t done = 0; done < count;) {
    struct array part = {gathered, each, 0};
    for (; done < count && (part.count + 1) * each <= sizeof gathered; part.count++)
      __builtin_memcpy(gathered + part.count * each, element_at(it, done++), each);
    step(statement, ITEMS, it->type,
         part.count ? part : (struct array){element_at(it, done++), each, 1});
  }
  return true;
}

bool RUNTIME(ioOutputNamelist)(cookie statement, const void *group __attribute__((unused))) {
  return refuse(statement, "a namelist");
}

// The host knows how long the two variables are.
int RUNTIME(ioEndIoStatement)(cookie statement) {
  UNLESS_OURS(ioEndIoStatement);
  struct {
    int64_t status;
    char *internal, *message;
  } answer;
  gantry_rpc_call call;
  gantry_rpc_open(&call, FORTRAN_END);
  SEND_WORDS(&call, statement / 2);
  gantry_rpc_receive(&call, &answer, sizeof answer);
  gantry_rpc_receive_buffer(&call, answer.internal, answer.internal ? SIZE_MAX : 0);
  gantry_rpc_receive_buffer(&call, answer.message, answer.message ? SIZE_MAX : 0);
  gantry_rpc_close(&call);
  return answer.status;
}

_Noreturn static void stop(int code, bool is_error, bool quiet, const char *text, size_t length) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, FORTRAN_STOP);
  SEND_WORDS(&call, code, is_error, quiet, text != NULL);
  gantry_rpc_send_buffer(&call, text, length);
  gantry_rpc_close(&call);
  __builtin_trap();
}

void RUNTIME(StopStatement)(int code, bool is_error, bool quiet) {
  stop(code, is_error, quiet, NULL, 0);
}

void RUNTIME(StopStatementText)(const char *text, size_t length, bool is_error, bool quiet) {
  stop(0, is_error, quiet, text ?: "", length);
}

#if ON_GPU
// flang asks this before it narrows a unit's number.
int RUNTIME(ioCheckUnitNumberInRange64)(int64_t unit, bool handled __attribute__((unused)),
                                        char *message __attribute__((unused)),
                                        size_t length __attribute__((unused)), POSITION) {
  if (unit != (int)unit) {
    cookie statement = begin(LIST, 0, NONE(format), NONE(array), file, line);
    refuse(statement, "to a unit whose number needs more than 32 bits");
    RUNTIME(ioEndIoStatement)(statement);
  }
  return 0;
}
#endif
