// LLVM 22's OffloadAPI.h, with the three functions that Gantry adds from later versions.
#pragma once

#include <stdbool.h> // The next header needs it in C, and does not include it.

#include <offload/OffloadAPI.h>

#ifdef __cplusplus
extern "C" {
#endif

// Waits for two events of one device, and gives the milliseconds from the first to the second.
ol_result_t olGetEventElapsedTime(ol_event_handle_t start, ol_event_handle_t end,
                                  float *milliseconds);
ol_result_t olGetEventElapsedTimeWithCodeLoc(ol_event_handle_t start, ol_event_handle_t end,
                                             float *milliseconds, ol_code_location_t *location);

// Tells, without waiting, whether all of a queue's work is done.
ol_result_t olQueryQueue(ol_queue_handle_t queue, bool *done);
ol_result_t olQueryQueueWithCodeLoc(ol_queue_handle_t queue, bool *done,
                                    ol_code_location_t *location);

// Offers the calls of a platform's kernels to a function, before any handler. It gets LLVM's
// rpc::Server::Port, and returns 0 if it has served the call or 0x1001 if the opcode is not its
// own.
typedef unsigned (*ol_platform_rpc_cb_t)(void *port, unsigned lanes);
ol_result_t olPlatformRegisterRPCCallback(ol_platform_handle_t platform,
                                          ol_platform_rpc_cb_t callback);
ol_result_t olPlatformRegisterRPCCallbackWithCodeLoc(ol_platform_handle_t platform,
                                                     ol_platform_rpc_cb_t callback,
                                                     ol_code_location_t *location);

#ifdef __cplusplus
}
#endif
