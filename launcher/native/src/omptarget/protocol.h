// The calls into Java. dev.gantry.abi.Operation has the same numbers.
#pragma once

#include <stdint.h>

enum operation {
  OP_TARGET = 0,
  OP_DATA_ENTER = 1,
  OP_DATA_EXIT = 2,
  OP_DATA_UPDATE = 3,
  OP_REGISTER = 4,
  OP_UNREGISTER = 5,
  OP_REQUIRE = 6,
  OP_CONFIGURE = 7,
  OP_DEVICE_COUNT = 8,
  OP_HOLDS_DATA = 9,
  OP_SET_INFO_FLAGS = 10,
  OP_DUMP_TABLES = 11,
  OP_INTEROP_CREATE = 12,
  OP_INTEROP_FINISH = 13,
  OP_END_NATIVE_TOOL = 14,
  OP_ADD_RPC_CALLBACK = 15,
  OP_CONNECT_TOOL = 16,
  OP_END = 17,
  OP_START_DRIVERS = 18,
  OP_ABANDON = 19,
  OP_SERVE = 20,
  OP_ALLOCATE = 21,
  OP_FREE = 22,
  OP_COPY = 23,
  OP_CHECK_RANGE = 24,
  OP_FILL = 25,
  OP_MAPPED_ADDRESS = 26,
  OP_IS_ACCESSIBLE = 27,
  OP_ASSOCIATE = 28,
  OP_DISASSOCIATE = 29,
  OP_PIN = 30,
  OP_UNPIN = 31,
  OP_DEVICE_UID = 32,
  OP_DEVICE_DESCRIPTION = 33,
  OP_LAUNCH_GRID = 34,
  OP_OFFLOAD = 35,
  OP_FAIL = 36,
  OP_START_RECORDING = 37,
  OP_PREPARE_REPLAY = 38,
  OP_REPLAY_KERNEL = 39,
  OP_REPLAY_FILE = 40,
};

// In a container, the operation's word also says where the call comes from.
enum { FROM_NATIVE_THREAD = 0x100, CALLER_SHIFT = 16 };

#define RESULT_FAILED INT64_C(-1)  // The routine failed, and Java has said why.
#define RESULT_STOPPED INT64_C(-2) // The runtime is not running, or cannot say what failed.
#define RESULT_FATAL INT64_MIN     // The program has to end, and Java has said why.

// In a container: the program has failed, and the bundle's call of it will throw.
#define RESULT_ABANDONED INT64_C(-3)

enum memory_kind { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_SHARED };

struct copy_request {
  int64_t to_device, to_base, to_offset;
  int64_t from_device, from_base, from_offset;
  int64_t size;
};

// What a mapper pushed for the entry at position `parent`.
struct component {
  void *base, *begin;
  int64_t size, type;
  void *name;
  int64_t parent;
};

struct components {
  int64_t count;
  struct component *items;
};

struct foreign_handles {
  int64_t runtime_id;
  const char *runtime_name;
  int64_t vendor_id;
  const char *vendor_name;
  int64_t device_number;
  void *platform, *device, *context, *queue;
  int64_t queue_token;
};

// What the serving program shares with dev.gantry.lending.server.ServingProcess.
struct serving_process {
  _Atomic uint64_t output_bytes;
  const char *_Atomic latest_kernel;
  // Moves kernels' output, or unless `all` only whole lines of it, and returns how much.
  uint64_t (*take_output)(char *into, uint64_t room, uint64_t all);
};

struct replay_request {
  int64_t host_entry, memory, memory_bytes;
  int64_t arguments, offsets, argument_count;
  int64_t teams, threads, trip_count;
};

struct grid_shape {
  uint32_t groups[3], threads[3], dynamic_shared_bytes;
};
