package dev.gantry.itests.ending;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** One cell of the matrix of endings. With tools means the timeline, the checker and a C tool. */
record Way(Language language, Loading loading, End end, Device device, boolean withTools) {
  enum Language {
    C("cc", "subject.c"),
    CPP("c++", "subject.cpp"),
    FORTRAN("fc", "subject.f90");

    final String command;
    final String source;

    Language(String command, String source) {
      this.command = command;
      this.source = source;
    }
  }

  /** How Gantry gets into the process. In all but the first, the subject is a library. */
  enum Loading {
    LINKED,
    LINKED_BY_LIBRARY,
    PRELOADED,
    DLOPENED
  }

  enum End {
    RETURN(7),
    EXIT_FROM_THREAD(7),
    LAST_THREAD(0),
    DLCLOSE(7),
    STOP(7),
    STOP_IN_KERNEL(7),
    ERROR(1),
    CLOSED_PIPE(141),
    QUICK_EXIT(7),
    IMMEDIATE_EXIT(7);

    final int status;

    End(int status) {
      this.status = status;
    }
  }

  enum Device {
    HOST(null),
    REMOTE(null),
    CUDA(Gpu.CUDA),
    AMDGPU(Gpu.AMDGPU);

    final Gpu gpu;

    Device(Gpu gpu) {
      this.gpu = gpu;
    }

    /** Returns the command that takes a program next. */
    List<Object> launcher() {
      if (this == REMOTE) {
        return List.of(
            Checkout.ROOT.resolve("itests/cluster/served"), "mpich", "shm", Checkout.GANTRY);
      }
      List<Object> words = new ArrayList<>(List.of("env"));
      words.addAll(gpu == null ? List.of() : gpu.settings(List.of()));
      words.addAll(List.of(Checkout.GANTRY, "run"));
      return words;
    }
  }

  static List<Way> all() {
    List<Way> ways = new ArrayList<>();
    for (Language language : Language.values()) {
      for (Loading loading : Loading.values()) {
        for (End end : End.values()) {
          for (Device device : Device.values()) {
            ways.add(new Way(language, loading, end, device, false));
            ways.add(new Way(language, loading, end, device, true));
          }
        }
      }
    }
    return ways.stream().filter(Way::isPossible).toList();
  }

  boolean opensLibrary() {
    return loading == Loading.PRELOADED || loading == Loading.DLOPENED;
  }

  /** On the host device, C's {@code exit} in a kernel is the program's own. */
  boolean runsHandlers() {
    return switch (end) {
      case RETURN, EXIT_FROM_THREAD, LAST_THREAD, DLCLOSE, STOP -> true;
      case STOP_IN_KERNEL -> device == Device.HOST && language != Language.FORTRAN;
      default -> false;
    };
  }

  /** A server that is dismissed unloads its images, whatever has ended the program. */
  boolean runsDeviceDestructor() {
    return language != Language.FORTRAN && (device == Device.REMOTE ? endsTools() : runsHandlers());
  }

  boolean endsTools() {
    return runsHandlers() || end == End.STOP_IN_KERNEL || end == End.ERROR;
  }

  /** Returns who gets to offload. */
  Set<String> steps() {
    Set<String> steps = new TreeSet<>(Set.of("main"));
    if (runsHandlers() && end != End.DLCLOSE) {
      steps.addAll(
          List.of(
              "handler before loading",
              "handler before offloading",
              "handler after offloading",
              "program's destructor"));
    }
    if (runsHandlers() && language != Language.FORTRAN) {
      steps.add("subject's destructor");
    }
    if (end == End.LAST_THREAD) {
      steps.add("last thread");
    }
    return steps;
  }

  /** A remote host kernel's {@code exit} loses its server, which ClusterIT tests. */
  private boolean isPossible() {
    return (end != End.DLCLOSE || opensLibrary())
        && (end != End.STOP_IN_KERNEL || device != Device.REMOTE || language == Language.FORTRAN);
  }
}
