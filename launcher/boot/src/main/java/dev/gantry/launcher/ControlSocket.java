package dev.gantry.launcher;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.Descriptors;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;

/**
 * The Unix socket through which {@code gantry plugin --pid} reaches a program. Its name is
 * abstract, so no file can be left behind; the JDK cannot make such a socket, hence the calls to
 * libc. An abstract socket has no permissions, so each side asks the kernel who the other is.
 *
 * <p>A request is one packet of words that are separated by zero bytes. The answer is one packet:
 * "+" and the output, or "-" and a failure.
 */
final class ControlSocket {
  private static final int UNIX = 1;
  private static final int PACKETS_CLOSE_ON_EXEC = 5 | 0x80000;
  private static final int CLOSE_ON_EXEC = 0x80000;
  private static final int SOCKET_LEVEL = 1;
  private static final int PEER_CREDENTIALS = 17;
  private static final int RECEIVE_TIMEOUT = 20;
  private static final int NO_SIGNAL = 0x4000;
  private static final int BACKLOG = 8;
  private static final int MAX_PACKET_BYTES = 1 << 16;
  private static final long REQUEST_SECONDS = 5;
  private static final long ANSWER_SECONDS = 120;

  private ControlSocket() {}

  /** Listens on a thread of its own. If the name is taken, the program goes on without. */
  static void serve(Function<List<String>, String> handler) {
    int listener = Descriptors.moveAside(call("socket", UNIX, PACKETS_CLOSE_ON_EXEC, 0, 0, 0));
    if (address("bind", listener, call("getpid", 0, 0, 0, 0, 0)) != 0
        || call("listen", listener, BACKLOG, 0, 0, 0) != 0) {
      call("close", listener, 0, 0, 0, 0);
      return;
    }
    Thread.ofPlatform()
        .name("gantry-control")
        .daemon()
        .start(
            () -> {
              // Waiting in accept would reserve the lowest free descriptor, which is the program's.
              while (awaitCaller(listener)) {
                int caller =
                    Descriptors.moveAside(call("accept4", listener, 0, 0, CLOSE_ON_EXEC, 0));
                if (caller < 0) {
                  return;
                }
                answer(caller, handler);
                call("close", caller, 0, 0, 0, 0);
              }
            });
  }

  static String ask(int pid, List<String> request) {
    int socket = call("socket", UNIX, PACKETS_CLOSE_ON_EXEC, 0, 0, 0);
    if (address("connect", socket, pid) != 0) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "process "
              + pid
              + " cannot be reached: it does not run on Gantry, has not used a device yet, or has GANTRY_CONTROL off");
    }
    if (!isOwnUser(socket)) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "process " + pid + " is another user's");
    }
    send(socket, String.join("\0", request));
    String answer = receive(socket, ANSWER_SECONDS);
    if (!answer.startsWith("+")) {
      throw new OffloadException(
          ErrorCode.BACKEND_FAILURE,
          answer.isEmpty() ? "process " + pid + " did not answer" : answer.substring(1));
    }
    return answer.substring(1);
  }

  private static void answer(int caller, Function<List<String>, String> handler) {
    if (!isOwnUser(caller)) {
      return;
    }
    try {
      send(caller, "+" + handler.apply(List.of(receive(caller, REQUEST_SECONDS).split("\0", -1))));
    } catch (RuntimeException | LinkageError failure) {
      send(caller, "-" + OffloadException.from(failure).getMessage());
    }
  }

  private static boolean awaitCaller(int listener) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment watch = arena.allocateFrom(ValueLayout.JAVA_INT, listener, 1);
      int ready;
      do {
        ready = call("poll", watch.address(), 1, -1, 0, 0);
      } while (ready < 0);
      return watch.get(ValueLayout.JAVA_SHORT, 6) == 1;
    }
  }

  private static boolean isOwnUser(int socket) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment credentials = arena.allocate(ValueLayout.JAVA_INT, 3);
      long length =
          arena.allocateFrom(ValueLayout.JAVA_INT, (int) credentials.byteSize()).address();
      return call(
                  "getsockopt",
                  socket,
                  SOCKET_LEVEL,
                  PEER_CREDENTIALS,
                  credentials.address(),
                  length)
              == 0
          && credentials.getAtIndex(ValueLayout.JAVA_INT, 1) == call("geteuid", 0, 0, 0, 0, 0);
    }
  }

  private static int address(String function, int socket, int pid) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment address = arena.allocateFrom("\1\0\0gantry-control-" + pid);
      return call(function, socket, address.address(), address.byteSize() - 1, 0, 0);
    }
  }

  private static void send(int socket, String text) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocateFrom(text);
      call(
          "send",
          socket,
          bytes.address(),
          Math.min(bytes.byteSize() - 1, MAX_PACKET_BYTES),
          NO_SIGNAL,
          0);
    }
  }

  private static String receive(int socket, long seconds) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment limit = arena.allocateFrom(ValueLayout.JAVA_LONG, seconds, 0);
      call("setsockopt", socket, SOCKET_LEVEL, RECEIVE_TIMEOUT, limit.address(), limit.byteSize());
      MemorySegment buffer = arena.allocate(MAX_PACKET_BYTES);
      int length = call("recv", socket, buffer.address(), MAX_PACKET_BYTES, 0, 0);
      return new String(
          buffer.asSlice(0, Math.max(length, 0)).toArray(ValueLayout.JAVA_BYTE),
          StandardCharsets.UTF_8);
    }
  }

  private static int call(String function, long a, long b, long c, long d, long e) {
    return (int) NativeFunction.libc(function).call(a, b, c, d, e, 0);
  }
}
