package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.invoke.VarHandle;

/** The server's end of one port, for the length of a call: whose turn it is. It is reused. */
final class Port {
  private static final int POLLS_PER_CLOCK = 32;

  /** Where it follows the lanes in a header. */
  private static final int OPCODE = 8;

  @SuppressWarnings("NullAway.Init") // Opening sets it.
  MailboxSession session;

  @SuppressWarnings("NullAway.Init")
  Mailbox mailbox;

  int index;
  long laneMask;

  /** The server's own flag. */
  int flag;

  boolean owned;
  boolean receivedLast;

  private int opcode;
  private long requestAddress;
  private long replyAddress;
  private long headerAddress;
  private long packetsAddress;

  void open(MailboxSession from, int port) {
    session = from;
    mailbox = from.mailbox;
    index = port;
    requestAddress = mailbox.requestAddress(port);
    replyAddress = mailbox.replyAddress(port);
    headerAddress = mailbox.headerAddress(port);
    packetsAddress = mailbox.packetsAddress(port);
    opcode = NativeMemory.getInt(headerAddress + OPCODE);
    laneMask = NativeMemory.getLong(headerAddress);
    flag = NativeMemory.getInt(replyAddress);
    owned = true;
    receivedLast = false;
    if (laneMask == 0 || Long.SIZE - Long.numberOfLeadingZeros(laneMask) > mailbox.lanes) {
      throw corrupt("its lanes are " + Log.hex(laneMask) + ", and a warp has " + mailbox.lanes);
    }
    checkFlag(request());
  }

  int opcode() {
    return opcode;
  }

  /** Returns the address of the packets, which are the server's to read. */
  long beginReceive() {
    if (receivedLast) {
      handOver();
    }
    long packets = beginSend();
    receivedLast = true;
    return packets;
  }

  /**
   * Returns the address of the packets, which are the server's to write until {@link #handOver}.
   */
  long beginSend() {
    if (!owned) {
      awaitClient();
    }
    requireSound();
    return packetsAddress;
  }

  void handOver() {
    requireSound();
    flag ^= 1;
    VarHandle.releaseFence();
    NativeMemory.putInt(replyAddress, flag);
    owned = false;
    receivedLast = false;
  }

  void close() {
    if (owned) {
      handOver();
    }
  }

  private void awaitClient() {
    requireSound();
    long start = 0;
    int request;
    for (int polls = 1; (request = request()) == flag; polls++) {
      if (polls < POLLS_PER_CLOCK) {
        Thread.onSpinWait();
        continue;
      }
      requireSound();
      if (!mailbox.isAnyRunning() && request() == flag) {
        throw new OffloadException(
            ErrorCode.INVALID_ARGUMENT,
            "the kernel ended while the handler waited for its next step");
      }
      start = polls == POLLS_PER_CLOCK ? System.nanoTime() : start;
      Poller.pause(System.nanoTime() - start);
    }
    checkFlag(request);
    if (NativeMemory.getInt(headerAddress + OPCODE) != opcode
        || NativeMemory.getLong(headerAddress) != laneMask) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "the kernel began another call while the handler waited for its next step");
    }
    owned = true;
  }

  void requireSound() {
    if (session.hasFailed()) {
      throw new OffloadException(ErrorCode.UNKNOWN, "the launch has failed");
    }
  }

  private int request() {
    int request = NativeMemory.getInt(requestAddress);
    VarHandle.acquireFence();
    return request;
  }

  private void checkFlag(int request) {
    if ((request ^ flag) != 1) {
      throw corrupt("its flags are " + request + " and " + flag);
    }
  }

  private OffloadException corrupt(String detail) {
    return new OffloadException(
        ErrorCode.INVALID_VALUE,
        "the port of " + Opcodes.describe(opcode) + " is corrupt: " + detail);
  }
}
