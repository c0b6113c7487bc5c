// What the parts of the guest know of each other.
#pragma once

#include "guest.h"
#include <jni.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

typedef int64_t (*upcall_fn)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);

// boot.c
extern JavaVM *java_vm;
extern _Atomic upcall_fn upcall;
void boot_or_wait(void);
void boot_wait_briefly(void);
void boot_forget_in_child(void);
// exit() for the JVM, which has stopped Java by then: a bundle has called System.exit.
_Noreturn void boot_exit_for_jvm(int status);
// Runs a call into the dynamic loader, on a waiting program thread while the JVM starts.
void boot_call_loader(void (*call)(void *), void *argument);

// installation.c
struct installation {
  char *home, *jdk, *class_path;
  JavaVMOption options[65];
  int option_count;
};
void installation_read(struct installation *installation);

// head_start.c
void head_starts_begin(const struct installation *installation);

// threads.c
// Reports the stack on which this thread runs Java, if it has one of ours.
bool thread_java_stack(void **low, size_t *size);
// True from a program thread's call into the runtime to its return, in a kernel too.
bool thread_is_in_runtime(void);
bool another_thread_is_in_runtime(void);
void threads_prepare_for_cancellation(void);

// jvm_threads.c
extern THREAD_LOCAL bool on_jvm_thread;
int jvm_thread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                      void *argument);
int jvm_thread_affinity(pid_t thread, size_t size, cpu_set_t *set);
void jvm_threads_watch_libraries(void);
// The low half counts those that are running; the high half changes whenever that does.
uint64_t jvm_threads_census(void);
// True on these threads, and on the program's while they are in the runtime.
bool guest_works_for_runtime(void);

// last_thread.c
// The JVM's thread calls it once the JVM runs. It may block until the main thread has ended.
void last_thread_watch(void);

// network_files.c
void network_files_outlive_main_thread(void);

// destructors.c
// They run from the end of the array to its start, and then `last` if there is one.
struct destructors {
  void (**array)(void);
  size_t count;
  void (*last)(void);
};
struct destructors destructors_of(const struct link_map *object);
// Makes exit() pass over a library, which stays fit for use. Returns what that will now not run.
// Only the thread that exits calls this, before any library's destructors have begun.
struct destructors take_destructors(struct link_map *library);

// held_libraries.c
// The path of the JDK's library that this thread is loading, if any.
extern THREAD_LOCAL const char *loading_for_jvm;
void held_libraries_watch(void);
// Takes the arguments with which the runtime calls dlopen.
void held_libraries_note(const char *path, int flags);
// Keeps the dynamic loader from running their destructors at exit.
void held_libraries_take_destructors(void);
// Runs their exit handlers, and then those destructors.
void held_libraries_end(void);

// lifetime.c
extern atomic_bool destructors_have_begun;
void lifetime_watch_forks(void);
// True in an exit handler that exit() has called, and false in one that is run with its library's
// destructors.
bool is_called_by_exit(void);
const void *outermost_caller(void);

// loader_lock.c
bool loader_lock_is_mine(void);
bool loader_lock_is_free(void);
// Says that this thread is about to call the dynamic loader for the runtime.
void loader_lock_note_wanted(void);
// Lets go of it, if this thread has it and the runtime waits for it. Returns what to take back.
unsigned loader_lock_lend(bool out_of_patience);
void loader_lock_take_back(unsigned depth);
// pthread_cond_wait for the JVM.
int loader_lock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);

// messages.c
// One thread ends the process and decides its status. Any other that would waits here for that.
void claim_the_end(void);
void yield_to_the_end(void);
// Flushes the program's output, and makes the next exit() skip the exit handlers.
void prepare_to_end(void);

// objects.c
const ElfW(Dyn) * dynamic_entry(const struct link_map *object, ElfW(Sxword) tag);
// These two give 0 for an entry that is absent.
uintptr_t dynamic_value(const struct link_map *object, ElfW(Sxword) tag);
void *dynamic_address(const struct link_map *object, ElfW(Sxword) tag);
const char *dynamic_text(const struct link_map *object, const ElfW(Dyn) * entry);
// Writes into a loaded object, also where that is read-only. Returns false if the system forbids
// it.
bool overwrite_word(const void *address, uintptr_t value);

// imports.c
struct import {
  const char *name;
  void *replacement;
};
// Points a library's calls at replacements. A null library stands for all but this one.
void imports_replace(void *library, const struct import *imports, size_t count);
// Leaves the executable alone, since the replacement's own call may lead through its stub.
void import_replace_in_libraries(struct import import);
// Tells whether any loaded code calls a function of another library's.
bool is_imported_outside_libomp(const char *name);
// Finds the function that one of ours stands in front of.
void *libc_function(const char *name, void **cache);
// Makes libraries that are loaded from now on find a replacement for a function of libc's, even
// where libc comes first in their search. The replacement then has to call `*original`.
void interpose_for_later_libraries(const char *name, void *replacement, void **original);

// jdk_imports.c
void *jdk_dlopen(const char *path, int flags);
char *jdk_dlerror(void);
void jdk_prepare_descriptors(void);

// sanitizers.c
extern bool has_sanitizer;
// These bracket Java code in a program that has one.
void sanitizer_enter_java(void);
void sanitizer_leave_java(void);

// signals.c
typedef int (*jvm_signal_fn)(int signal, siginfo_t *info, void *context, int abort_if_unknown);
void signals_take_faults(void);
void signals_set_jvm_handler(jvm_signal_fn handler);
void signals_all_but_faults(sigset_t *set);
// These bracket Java code, which has to receive its own faults whatever the program blocks.
void signals_enter_java(void);
void signals_leave_java(void);
// Lets a JVM's thread that is about to write for the program get the signals that a write raises.
void signals_write_as_program(void);
