// Hands a doubtful access to Java, and remembers what it need not be asked again.
#include "shared.h"
#include <errno.h>
#include <execinfo.h>
#include <time.h>
#include <ucontext.h>

enum { QUIET_SETS = 1021, QUIET_WAYS = 8, OWN_FRAMES = 8 };

int64_t own_device = -1;

// Only the thread that has the turn writes these.
static struct quiet {
  volatile uintptr_t code, begin, end;
} quiet[QUIET_SETS][QUIET_WAYS];
static unsigned next_way;

// The first backtrace loads a library, which a signal handler cannot do.
void questions_prepare(void) {
  void *frame;
  backtrace(&frame, 1);
}

static bool is_quiet(uintptr_t code, uintptr_t address) {
  for (struct quiet *way = quiet[code % QUIET_SETS]; way < quiet[code % QUIET_SETS] + QUIET_WAYS;
       way++)
    if (way->code == code && address >= way->begin && address < way->end)
      return true;
  return false;
}

// A crash may have stopped Java too.
static bool await(sem_t *semaphore, enum question_kind kind) {
  struct timespec limit = {time(NULL) + CRASH_PATIENCE_SECONDS, 0};
  int status;
  do
    status = kind == HOST_CRASHES ? sem_timedwait(semaphore, &limit) : sem_wait(semaphore);
  while (status != 0 && errno == EINTR);
  return status == 0;
}

// Each is an address within its instruction.
static void note_frames(struct question *question, uintptr_t code, bool is_return_address) {
  void *frames[OWN_FRAMES + MAX_FRAMES];
  int count = backtrace(frames, OWN_FRAMES + MAX_FRAMES), at = 0;
  while (at < count && (uintptr_t)frames[at] != code)
    at++;
  question->frames[0] = (int64_t)(code - is_return_address);
  for (question->frame_count = 1; ++at < count && question->frame_count < MAX_FRAMES;)
    question->frames[question->frame_count++] = (int64_t)frames[at] - 1;
}

bool ask(enum question_kind kind, uintptr_t code, uintptr_t address, size_t size, int64_t detail) {
  struct question *question = &COMMON->question;
  int program_errno = errno;
  bool answered = is_quiet(code, address);
  if (!answered && await(&question->turn, kind)) {
    question->kind = kind;
    question->address = (int64_t)address;
    question->size = (int64_t)size;
    question->detail = detail;
    question->device = own_device;
    question->quiet_begin = question->quiet_end = 0;
    note_frames(question, code, kind != HOST_CRASHES && kind != DEVICE_CRASHES);
    sem_post(&question->asked);
    answered = await(&question->answered, kind);
    if (question->quiet_end)
      quiet[code % QUIET_SETS][next_way++ % QUIET_WAYS] =
          (struct quiet){code, (uintptr_t)question->quiet_begin, (uintptr_t)question->quiet_end};
    sem_post(&question->turn);
  }
  errno = program_errno;
  return answered;
}

bool ask_about_signal(enum question_kind kind, const siginfo_t *info, const void *context) {
  return ask(kind, (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP],
             info->si_code > 0 ? (uintptr_t)info->si_addr : 0, 0, info->si_signo);
}
