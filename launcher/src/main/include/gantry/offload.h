// LLVM 22's OffloadAPI.h, with the two functions that Gantry adds from later versions.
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

#ifdef __cplusplus
}
#endif
