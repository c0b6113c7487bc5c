// What the parts of the worker know of each other.
#pragma once

#include "shared.h"

// The device's memory, and the part of it that is for images.
#define OWN_BEGIN (DEVICES_BEGIN + (uint64_t)own_device * DEVICE_BYTES)
#define IMAGES_BEGIN (OWN_BEGIN + DEVICE_BYTES - IMAGES_BYTES)

// main.c
bool share(uintptr_t begin, size_t size, int flags);

// accesses.c
void watch_accesses(void);

// images.c
// Loads the file that the channel's text names. The result is its handle and the first word its
// base, or else the result is 0 and the text says why.
void load_image(struct channel *channel);
