// The program of ClusterIT. Its last device is a serving rank's.
#include "check.h"
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { IMAGE_BYTES = 2 << 20, LARGE = (9 << 20) + 1, REGIONS = 200 };

static int last;

static long counter(const char *name) { return *(long *)dlsym(RTLD_DEFAULT, name); }

static pid_t server_of(int device) {
  pid_t server = 0;
#pragma omp target device(device) map(from : server)
  {
    static const volatile char ballast[IMAGE_BYTES] = {1};
    server = getpid() * ballast[0];
  }
  return server;
}

static void an_image_is_sent_once(void) {
  for (int device = 0; device <= last; device++)
    WANT(server_of(device) != getpid(), 1);
  WANT(counter("sent_bytes") / IMAGE_BYTES, 1);
}

static void a_region_is_one_message(void) {
  int in[100] = {0}, out[100], both = 0;
  long before = 0;
  for (int round = -1; round < REGIONS; round++) {
    before = round == 0 ? counter("sent_messages") : before;
    in[99] = round;
#pragma omp target map(to : in) map(from : out) map(both)
    out[99] = in[99] + both++;
    WANT(out[99], 2 * round + 1);
  }
  // A ping for each server may fall in between.
  WANT((counter("sent_messages") - before) * 10 / REGIONS, 10);
}

static void devices_copy_among_themselves(void) {
  char *data = malloc(LARGE), *blocks[last + 1];
  for (int device = 0; device <= last; device++)
    blocks[device] = omp_target_alloc(LARGE, device);
  for (int at = 0; at < LARGE; at++)
    data[at] = (char)(at % 251);
  WANT(omp_target_memcpy(blocks[0], data, LARGE, 0, 0, 0, -1), 0);
  long sent = counter("sent_bytes"), received = counter("received_chunks");
  for (int device = 1; device <= last; device++)
    WANT(omp_target_memcpy(blocks[device], blocks[device - 1], LARGE, 0, 0, device, device - 1), 0);
  WANT((counter("sent_bytes") - sent) >> 12, 0);
  WANT(counter("received_chunks"), received);
  WANT(omp_target_memcpy(memset(data, 0, LARGE), blocks[last], LARGE, 0, 0, -1, last), 0);
  for (int at = 0; at < LARGE; at += 97)
    WANT(data[at], (char)(at % 251));
}

static void a_long_kernel_holds_up_no_other(void) {
  int flag = 0;
#pragma omp target data map(flag)
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target map(flag)
    for (*(volatile int *)&flag = 1; *(volatile int *)&flag != 2;)
      usleep(1000);
  } else {
    for (int seen = 0; !seen;) {
#pragma omp target map(flag) map(from : seen)
      flag += seen = flag;
    }
  }
  WANT(flag, 2);
}

static void a_refusal_leaves_the_device_usable(void) {
  WANT(omp_target_alloc(1L << 47, 0), NULL);
  WANT(server_of(0) != 0, 1);
}

static long ticks_of(pid_t process) {
  char path[32];
  long user = 0, system = 0;
  sprintf(path, "/proc/%d/stat", process);
  FILE *status = fopen(path, "r");
  WANT(
      fscanf(status, "%*d %*s %*c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %ld %ld", &user, &system),
      2);
  fclose(status);
  return user + system;
}

static void nobody_spins(void) {
  pid_t server = server_of(last);
  sleep(1);
  long before = ticks_of(server) + ticks_of(getpid());
  sleep(1);
  WANT((ticks_of(server) + ticks_of(getpid()) - before) / 20, 0);
}

static pid_t supervisor_of(int device) {
  pid_t supervisor = 0;
#pragma omp target device(device) map(from : supervisor)
  supervisor = getppid();
  return supervisor;
}

static void *offload_for_ever(void *kind) {
  static char large[LARGE];
  for (long work = (long)kind;;) {
#pragma omp target device(last) map(large[0 : work == 0 ? LARGE : 0])
    while (work == 1)
      pause();
  }
}

static void exit_while_busy(void) {
  pthread_t thread;
  server_of(last);
  for (long kind = 0; kind < 3; kind++)
    pthread_create(&thread, NULL, offload_for_ever, (void *)kind);
  usleep(300000);
  exit(verdict());
}

static void lose_a_server(int argc, char **argv) {
  if (SCENARIO("stop_program"))
    raise(SIGSTOP);
  if (SCENARIO("fault")) {
#pragma omp target device(last)
    *(volatile int *)8 = 0;
  }
  kill(SCENARIO("kill_supervisor") ? supervisor_of(last) : server_of(last),
       SCENARIO("stop") ? SIGSTOP : SIGKILL);
  for (;;)
    server_of(last);
}

int main(int argc, char **argv) {
  if (SCENARIO("no_offloading"))
    return verdict();
  last = omp_get_num_devices() - 1;
  if (SCENARIO("traffic")) {
    an_image_is_sent_once();
    a_region_is_one_message();
    devices_copy_among_themselves();
    a_long_kernel_holds_up_no_other();
    a_refusal_leaves_the_device_usable();
    nobody_spins();
  } else if (SCENARIO("list")) {
    for (int device = 0; device <= last; device++)
      printf("%s %d\n", omp_get_uid_from_device(device), server_of(device) != getpid());
  } else if (SCENARIO("busy")) {
    exit_while_busy();
  } else if (SCENARIO("end")) {
    fprintf(stderr, "server %d\n", server_of(last));
    int how = atoi(argv[2]);
    how < 0 ? raise(-how) : _exit(how);
  } else {
    lose_a_server(argc, argv);
  }
  return verdict();
}
