// Allocations, locked memory and virtual memory.
#include "double.h"

enum { HUGE_PAGE = 2 << 20 };

// The owner of a range of ours.
struct block {
  uint64_t agent;
  _Atomic uint32_t allowed_gpus;
  bool is_mapped;
};

static atomic_long used_bytes[MAX_GPUS];

static uint32_t bit_of(uint64_t agent) {
  return agent == PROCESSOR ? 0 : 1u << (agent - FIRST_GPU);
}

static struct block *new_block(uint64_t agent, uint32_t allowed_gpus) {
  struct block *block = zeroed(sizeof *block);
  *block = (struct block){agent, allowed_gpus, false};
  live_objects++;
  return block;
}

bool gpu_reaches(hsa_agent_t agent, const void *address, size_t bytes) {
  struct range range;
  if (!memory_find(address, bytes, &range)) {
    // Neighbouring mappings of virtual memory are one to a copy.
    size_t part = memory_find(address, 1, &range) ? range.begin + range.bytes - (char *)address : 0;
    return part && range.kind == RANGE_DEVICE && ((struct block *)range.owner)->is_mapped &&
           gpu_reaches(agent, (char *)address + part, bytes - part);
  }
  return range.kind == RANGE_IMAGE ||
         (((struct block *)range.owner)->allowed_gpus & bit_of(agent.handle));
}

static bool take_bytes(uint64_t agent, size_t bytes) {
  if (bytes > (size_t)(setting("GPU_DOUBLE_MEMORY", 4L << 30) - used_bytes[agent - FIRST_GPU]))
    return false;
  used_bytes[agent - FIRST_GPU] += bytes;
  return true;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                          void **address) {
  ENTER;
  uint64_t agent = pool.handle >> 4;
  REQUIRE(bytes && !flags && (pool.handle & 15) != POOL_GROUP, INVALID_ARGUMENT);
  if (agent != PROCESSOR && !take_bytes(agent, bytes))
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  *address = memory_allocate(agent == PROCESSOR ? RANGE_PINNED : RANGE_DEVICE, bytes, PAGE,
                             new_block(agent, bit_of(agent)));
  return *address ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

static hsa_status_t release(void *address, bool locked) {
  struct range range;
  REQUIRE(memory_find(address, 1, &range) && range.begin == address && range.kind != RANGE_IMAGE,
          INVALID_ALLOCATION);
  REQUIRE(locked == (range.kind == RANGE_REGISTERED), INVALID_ALLOCATION);
  struct block *block = range.owner;
  if (block->agent != PROCESSOR && !block->is_mapped)
    used_bytes[block->agent - FIRST_GPU] -= range.bytes;
  memory_remove(address);
  free(block);
  object_is_gone();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void *address) {
  ENTER;
  return release(address, false);
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *address) {
  ENTER;
  struct range range;
  REQUIRE(count && !flags && memory_find(address, 1, &range) && range.begin == address,
          INVALID_ARGUMENT);
  struct block *block = range.owner;
  for (uint32_t index = 0; index < count; index++) {
    if (agents[index].handle == PROCESSOR && block->agent != PROCESSOR) {
      REQUIRE(setting("HSA_DOUBLE_LARGE_BAR", 1), INVALID_AGENT);
      memory_expose(&range);
      continue;
    }
    REQUIRE(block->agent == PROCESSOR ||
                (block->agent - FIRST_GPU) / 2 == (agents[index].handle - FIRST_GPU) / 2,
            INVALID_AGENT);
    block->allowed_gpus |= bit_of(agents[index].handle);
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock(void *host, size_t bytes, hsa_agent_t *agents, int count,
                                 void **for_agents) {
  ENTER;
  REQUIRE(host && bytes && !agents == !count, INVALID_ARGUMENT);
  REQUIRE(
      memory_add((struct range){host, bytes, RANGE_REGISTERED, new_block(PROCESSOR, UINT32_MAX)}),
      INVALID_ARGUMENT);
  *for_agents = host;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void *host) {
  ENTER;
  return release(host, true);
}

hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *count,
                                  hsa_agent_t **agents) {
  ENTER;
  REQUIRE(info->size >= 8 && !allocate && !count && !agents, INVALID_ARGUMENT);
  hsa_amd_pointer_info_t found = {.size = info->size < sizeof found ? info->size : sizeof found};
  struct range range;
  // Where the kernel has SVM, as it usually does, locking leaves no record.
  if (memory_find(address, 1, &range) && range.kind != RANGE_REGISTERED) {
    found.type = HSA_EXT_POINTER_TYPE_HSA;
    found.agentBaseAddress = found.hostBaseAddress = range.begin;
    found.sizeInBytes = range.bytes;
  }
  memcpy(info, &found, found.size);
  return HSA_STATUS_SUCCESS;
}

#ifndef OLD_ROCR
struct physical {
  uint64_t agent;
  size_t bytes;
};

hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t bytes, uint64_t wanted,
                                          uint64_t flags) {
  ENTER;
  REQUIRE(bytes % HUGE_PAGE == 0 && !wanted && !flags, INVALID_ARGUMENT);
  memory_remove(*address = memory_allocate(RANGE_DEVICE, bytes, HUGE_PAGE, NULL));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_address_free(void *address, size_t bytes) {
  ENTER;
  struct range range;
  REQUIRE(bytes && !memory_find(address, 1, &range), RESOURCE_FREE);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t bytes,
                                        hsa_amd_memory_type_t type, uint64_t flags,
                                        hsa_amd_vmem_alloc_handle_t *made) {
  ENTER;
  REQUIRE(bytes % HUGE_PAGE == 0 && type == MEMORY_TYPE_PINNED && !flags, INVALID_ARGUMENT);
  if (!take_bytes(pool.handle >> 4, bytes))
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  made->handle =
      (uint64_t)memcpy(zeroed(sizeof(struct physical)), &(struct physical){pool.handle >> 4, bytes},
                       sizeof(struct physical));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t handle) {
  ENTER;
  struct physical *memory = (struct physical *)handle.handle;
  used_bytes[memory->agent - FIRST_GPU] -= memory->bytes;
  free(memory);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_map(void *address, size_t bytes, size_t offset,
                              hsa_amd_vmem_alloc_handle_t handle, uint64_t flags) {
  ENTER;
  struct physical *memory = (struct physical *)handle.handle;
  struct block *block = new_block(memory->agent, 0);
  block->is_mapped = true;
  REQUIRE(bytes == memory->bytes && !offset && !flags &&
              memory_add((struct range){address, bytes, RANGE_DEVICE, block}),
          INVALID_ARGUMENT);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_unmap(void *address, size_t bytes) {
  ENTER;
  REQUIRE(bytes, INVALID_ARGUMENT);
  return release(address, false);
}

hsa_status_t hsa_amd_vmem_set_access(void *address, size_t bytes,
                                     const hsa_amd_memory_access_desc_t *users, size_t count) {
  ENTER;
  struct range range;
  REQUIRE(memory_find(address, bytes, &range), INVALID_ARGUMENT);
  for (size_t index = 0; index < count; index++)
    if (users[index].permissions == HSA_ACCESS_PERMISSION_RW)
      ((struct block *)range.owner)->allowed_gpus |= bit_of(users[index].agent_handle.handle);
  return HSA_STATUS_SUCCESS;
}
#endif
