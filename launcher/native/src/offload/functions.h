// liboffload's functions, each with its parameters and then their names. The order is that of
// dev.gantry.abi.offload.OffloadFunction. Handles and pointers are all passed as `pointer`.
#pragma once

#define INFO_FUNCTIONS(X, subject)                                                                 \
  X(olGet##subject##Info, (pointer a, int b, size_t c, pointer d), WORDS(a, b, c, d))              \
  X(olGet##subject##InfoSize, (pointer a, int b, pointer c), WORDS(a, b, c))

#define FORWARDED_FUNCTIONS(X)                                                                     \
  INFO_FUNCTIONS(X, Platform)                                                                      \
  INFO_FUNCTIONS(X, Device)                                                                        \
  INFO_FUNCTIONS(X, Mem)                                                                           \
  INFO_FUNCTIONS(X, Queue)                                                                         \
  INFO_FUNCTIONS(X, Event)                                                                         \
  INFO_FUNCTIONS(X, Symbol)                                                                        \
  X(olMemAlloc, (pointer a, int b, size_t c, pointer d), WORDS(a, b, c, d))                        \
  X(olMemFree, (pointer a), WORDS(a))                                                              \
  X(olMemcpy, (pointer a, pointer b, pointer c, pointer d, pointer e, size_t f),                   \
    WORDS(a, b, c, d, e, f))                                                                       \
  X(olMemFill, (pointer a, pointer b, size_t c, pointer d, size_t e), WORDS(a, b, c, d, e))        \
  X(olMemRegister, (pointer a, pointer b, size_t c, uint32_t d, pointer e), WORDS(a, b, c, d, e))  \
  X(olMemUnregister, (pointer a, pointer b), WORDS(a, b))                                          \
  X(olCreateQueue, (pointer a, pointer b), WORDS(a, b))                                            \
  X(olDestroyQueue, (pointer a), WORDS(a))                                                         \
  X(olSyncQueue, (pointer a), WORDS(a))                                                            \
  X(olQueryQueue, (pointer a, pointer b), WORDS(a, b))                                             \
  X(olWaitEvents, (pointer a, pointer b, size_t c), WORDS(a, b, c))                                \
  X(olLaunchHostFunction, (pointer a, pointer b, pointer c), WORDS(a, b, c))                       \
  X(olCreateEvent, (pointer a, pointer b), WORDS(a, b))                                            \
  X(olDestroyEvent, (pointer a), WORDS(a))                                                         \
  X(olSyncEvent, (pointer a), WORDS(a))                                                            \
  X(olGetEventElapsedTime, (pointer a, pointer b, pointer c), WORDS(a, b, c))                      \
  X(olCreateProgram, (pointer a, pointer b, size_t c, pointer d), WORDS(a, b, c, d))               \
  X(olIsValidBinary, (pointer a, pointer b, size_t c, pointer d), WORDS(a, b, c, d))               \
  X(olDestroyProgram, (pointer a), WORDS(a))                                                       \
  X(olGetSymbol, (pointer a, pointer b, int c, pointer d), WORDS(a, b, c, d))                      \
  X(olCalculateOptimalOccupancy, (pointer a, pointer b, size_t c, pointer d), WORDS(a, b, c, d))   \
  X(olLaunchKernel, (pointer a, pointer b, pointer c, pointer d, size_t e, pointer f),             \
    WORDS(a, b, c, d, e, f))
