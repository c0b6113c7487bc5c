// What the parts of the guest know of each other.
#pragma once

#include "guest.h"
#include <jni.h>
#include <pthread.h>
#include <stddef.h>

typedef int64_t (*upcall_fn)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);

// boot.c
extern JavaVM *java_vm;
extern _Atomic upcall_fn upcall;
void boot_or_wait(void);
void boot_wait_briefly(void);
void boot_forget_in_child(void);
// Runs a call into the dynamic loader, on a waiting program thread while the JVM starts.
void boot_call_loader(void (*call)(void *), void *argument);

// installation.c
struct installation {
  char *jdk;
  JavaVMOption options[64];
  int option_count;
};
void installation_read(struct installation *installation);

// threads.c
// Reports the stack on which this thread runs Java, if it has one of ours.
bool thread_java_stack(void **low, size_t *size);

// jvm_threads.c
extern THREAD_LOCAL bool on_jvm_thread;
int jvm_thread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                      void *argument);
int jvm_thread_affinity(pid_t thread, size_t size, cpu_set_t *set);
void jvm_threads_note_started(void);

// exit_handlers.c
// The path of libjvm while its constructors may run, and otherwise null. It is never freed.
extern const char *_Atomic loading_jvm;

// lifetime.c
void lifetime_watch(void);

// messages.c
// Flushes the program's output, and makes the next exit() skip the exit handlers.
void prepare_to_end(void);

// imports.c
struct import {
  const char *name;
  void *replacement;
};
// Points a library's calls at replacements. A null library stands for all but this one.
void imports_replace(void *library, const struct import *imports, size_t count);

// jdk_imports.c
void *jdk_dlopen(const char *path, int flags);
char *jdk_dlerror(void);
void jdk_prepare_descriptors(void);

// signals.c
// Finds the function that one of ours stands in front of.
void *libc_function(const char *name, void **cache);
typedef int (*jvm_signal_fn)(int signal, siginfo_t *info, void *context, int abort_if_unknown);
void signals_take_faults(void);
void signals_set_jvm_handler(jvm_signal_fn handler);
void signals_all_but_faults(sigset_t *set);
// These bracket Java code, which has to receive its own faults whatever the program blocks.
void signals_enter_java(void);
void signals_leave_java(void);
