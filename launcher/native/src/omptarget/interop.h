// An OpenMP interop object.
#pragma once

#include "omptarget.h"

struct interop;

struct completion {
  void (*callback)(struct interop *, void *data);
  void *data;
  struct completion *next;
};

// One entry of prefer_type.
struct preference {
  int32_t runtime_id, attributes;
  int64_t vendor_attributes;
};

struct interop {
  struct foreign_handles handles;
  struct completion *_Atomic completions; // The newest first.

  // An implicit object belongs to the thread that asked, and serves its next equal request.
  bool implicit, used_since_sync;
  struct interop *next_implicit;
  int32_t preference_count;
  struct preference preferences[];
};
