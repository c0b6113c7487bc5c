package dev.gantry.spi.rpc;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One call, which the lanes of a warp make together. It starts with a receive. The call, and all
 * that it returns, is good on the handler's thread until {@link Handler#serve} returns.
 *
 * <p>A step throws an {@link OffloadException} if the kernel has gone or sends more than the limit
 * for one call. Let that pass.
 */
@ProviderType
public interface Call {
  /** Returns what the kernel asked for. */
  int opcode();

  /** Returns where the kernel runs. */
  DeviceInfo device();

  /** Returns how many lanes take part, from 1 to 64. Every list here has an entry for each. */
  int lanes();

  /** Waits for each lane's packet. The next receive overwrites these objects. */
  List<Packet> receive();

  /** Sends each lane its packet as last received, or zeros, after a function has changed it. */
  void send(Consumer<Packet> change);

  /** Receives packets and sends them back changed. */
  default void reply(Consumer<Packet> change) {
    receive();
    send(change);
  }

  /**
   * Receives a stream from each lane, in LLVM's form. The segments are native, and a zero follows
   * each, so that C can take it as a string.
   */
  List<MemorySegment> receiveBytes();

  /** Sends each lane a stream, in LLVM's form. */
  void sendBytes(List<MemorySegment> streams);

  /**
   * Like {@link #receiveBytes}, in Gantry's own form, which is faster for more than a few bytes.
   */
  List<MemorySegment> receiveBuffers();

  /** Like {@link #sendBytes}, in Gantry's own form. */
  void sendBuffers(List<MemorySegment> buffers);

  /**
   * Returns zeroed native memory for this call. It counts towards the call's limit, so a size that
   * the kernel gave needs no other check.
   */
  MemorySegment allocate(long sizeBytes);

  /**
   * Returns device memory that lasts until it is freed or the image unloaded, or 0 if none is left.
   */
  long allocateOnDevice(long sizeBytes);

  /** Frees what {@link #allocateOnDevice} gave to the same image, and throws for anything else. */
  void freeOnDevice(long address);

  /**
   * Returns a place for what has to last between calls. It goes with the calling image and outlives
   * a handler's update, so put only the JDK's types there, under a key that starts with your
   * package.
   */
  ConcurrentMap<String, Object> state();

  /**
   * Flushes the program's output, and makes the next {@code exit} of C's skip the exit handlers,
   * which might wait for this kernel.
   *
   * @param reason what the kernel did, such as "the kernel called exit(3)"
   * @throws OffloadException with that reason in a Java process, which a kernel must not end
   */
  void prepareToEndProgram(String reason);
}
