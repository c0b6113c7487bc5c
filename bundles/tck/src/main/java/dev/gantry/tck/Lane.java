package dev.gantry.tck;

import org.osgi.annotation.versioning.ProviderType;

/**
 * One thread of a kernel, in a {@link HandlerConformance}. Its steps are the functions of {@code
 * gantry/rpc.h}. The lanes of a warp have to take the same steps.
 */
@ProviderType
public interface Lane {
  /**
   * Returns a number above 0 that no other lane of the test has. Put it into what the lane sends,
   * so that an answer which goes to the wrong lane shows.
   */
  int id();

  /** Begins a call. Some tests damage what it sends. */
  void open(int opcode);

  /**
   * Begins a call that no test damages. Use it where the handler has to trust the kernel, as with
   * an address of the host's, or where other arguments would do harm.
   */
  void openTrusted(int opcode);

  /** Sends a packet of up to eight words. The others are 0. */
  void send(long... words);

  /** Receives a packet's eight words. */
  long[] receive();

  /** Sends a stream in LLVM's form. */
  void sendBytes(byte[] bytes);

  /** Receives a stream in LLVM's form. */
  byte[] receiveBytes();

  /** Sends a stream in Gantry's form. */
  void sendBuffer(byte[] bytes);

  /** Receives a stream in Gantry's form. */
  byte[] receiveBuffer();

  /** Ends the call, and waits until the handler has returned. */
  void close();

  /** Makes a whole call that sends a packet and gets one back. */
  default long[] exchange(int opcode, long... words) {
    open(opcode);
    send(words);
    long[] answer = receive();
    close();
    return answer;
  }
}
