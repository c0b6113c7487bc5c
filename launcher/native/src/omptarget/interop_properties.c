// The omp_get_interop_* queries, which libomp forwards here.
#include "interop.h"

enum return_code {
  NO_VALUE = 1,
  SUCCESS = 0,
  EMPTY = -1,
  OUT_OF_RANGE = -2,
  INTEGER = -3,
  POINTER = -4,
  STRING = -5
};

#define PROPERTY(name, type, description, field)                                                   \
  {name, type, description, offsetof(struct foreign_handles, field)}

// By property number: -1, -2, and so on.
static const struct property {
  const char *name;
  enum return_code type;
  const char *type_description;
  size_t offset;
} properties[] = {
    PROPERTY("fr_id", INTEGER, "int", runtime_id),
    PROPERTY("fr_name", STRING, "const char *", runtime_name),
    PROPERTY("vendor", INTEGER, "int", vendor_id),
    PROPERTY("vendor_name", STRING, "const char *", vendor_name),
    PROPERTY("device_num", INTEGER, "int", device_number),
    PROPERTY("platform", POINTER, "void *", platform),
    PROPERTY("device", POINTER, "void *", device),
    PROPERTY("device_context", POINTER, "void *", context),
    PROPERTY("targetsync", POINTER, "void *", queue),
};

static const struct property *find(int number) {
  return number < 0 && number >= -(int)COUNT_OF(properties) ? &properties[-number - 1] : NULL;
}

static intptr_t get(const struct interop *object, int number, enum return_code type, int *code) {
  const struct property *property = find(number);
  intptr_t value = 0;
  enum return_code result = !object                  ? EMPTY
                            : !property              ? OUT_OF_RANGE
                            : property->type != type ? property->type
                                                     : SUCCESS;
  if (result == SUCCESS) {
    __builtin_memcpy(&value, (const char *)&object->handles + property->offset, sizeof value);
    result = value || type == INTEGER ? SUCCESS : NO_VALUE;
  }
  if (code)
    *code = result;
  return value;
}

EXPORT intptr_t omp_get_interop_int(const struct interop *object, int property, int *code) {
  return get(object, property, INTEGER, code);
}

EXPORT void *omp_get_interop_ptr(const struct interop *object, int property, int *code) {
  return (void *)get(object, property, POINTER, code);
}

EXPORT const char *omp_get_interop_str(const struct interop *object, int property, int *code) {
  return (const char *)get(object, property, STRING, code);
}

EXPORT const char *omp_get_interop_name(const struct interop *object, int property) {
  (void)object;
  return find(property) ? find(property)->name : NULL;
}

EXPORT const char *omp_get_interop_type_desc(const struct interop *object, int property) {
  return object && find(property) ? find(property)->type_description : NULL;
}
