package dev.gantry.rpc;

import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/** Moves a run of bytes for each lane through a port. The first packet starts with its length. */
final class Streams {
  /** How the bytes follow the length. */
  enum Form {
    /** In the rest of the lane's packet, and then a packet at a time. */
    LLVM,
    /** Likewise at first, and then the lanes share out all of the port's packets. */
    WIDE,
    /** Not at all: their address does, as the kernel runs in this process. */
    BY_ADDRESS
  }

  private static final int FIRST_BYTES = Mailbox.PACKET_BYTES - Long.BYTES;

  private final Port port;
  private final LongFunction<MemorySegment> allocator;

  Streams(Port port, LongFunction<MemorySegment> allocator) {
    this.port = port;
    this.allocator = allocator;
  }

  /** Returns where the packet of a mask's lowest lane lies among its port's. */
  static long packetOffset(long laneMask) {
    return (long) Long.numberOfTrailingZeros(laneMask) * Mailbox.PACKET_BYTES;
  }

  List<MemorySegment> receive(Form form) {
    List<MemorySegment> streams = new ArrayList<>();
    long packets = port.beginReceive();
    for (long mask = port.laneMask; mask != 0; mask &= mask - 1) {
      long at = packets + packetOffset(mask);
      MemorySegment stream = allocator.apply(NativeMemory.getLong(at));
      if (form == Form.BY_ADDRESS) {
        NativeMemory.copy(
            stream.address(), NativeMemory.getLong(at + Long.BYTES), stream.byteSize());
      } else {
        read(stream, 0, at + Long.BYTES, Math.min(stream.byteSize(), FIRST_BYTES));
      }
      streams.add(stream);
    }
    if (form != Form.BY_ADDRESS) {
      moveRest(streams, form, false);
    }
    return streams;
  }

  void send(List<MemorySegment> streams, Form form) {
    long packets = port.beginSend();
    int lane = 0;
    for (long mask = port.laneMask; mask != 0; mask &= mask - 1) {
      long at = packets + packetOffset(mask);
      MemorySegment stream = streams.get(lane++);
      NativeMemory.putLong(at, stream.byteSize());
      if (form == Form.BY_ADDRESS) {
        MemorySegment source =
            stream.isNative() ? stream : allocator.apply(stream.byteSize()).copyFrom(stream);
        NativeMemory.putLong(at + Long.BYTES, source.address());
      } else {
        write(stream, 0, at + Long.BYTES, Math.min(stream.byteSize(), FIRST_BYTES));
      }
    }
    port.handOver();
    if (form == Form.BY_ADDRESS) {
      try {
        port.beginReceive(); // The kernel says that it has copied them.
      } finally {
        java.lang.ref.Reference.reachabilityFence(streams);
      }
    } else {
      moveRest(streams, form, true);
    }
  }

  private void moveRest(List<MemorySegment> streams, Form form, boolean sending) {
    long longest = 0;
    for (MemorySegment stream : streams) {
      longest = Math.max(longest, stream.byteSize());
    }
    long width = Mailbox.PACKET_BYTES;
    if (form == Form.WIDE) {
      width *= port.mailbox.lanes / streams.size();
    }
    for (long done = FIRST_BYTES; done < longest; done += width) {
      long packets = sending ? port.beginSend() : port.beginReceive();
      int lane = 0;
      for (long mask = port.laneMask; mask != 0; mask &= mask - 1, lane++) {
        MemorySegment stream = streams.get(lane);
        long at = packets + (form == Form.WIDE ? lane * width : packetOffset(mask));
        long count = Math.min(width, stream.byteSize() - done);
        if (count > 0 && sending) {
          write(stream, done, at, count);
        } else if (count > 0) {
          read(stream, done, at, count);
        }
      }
      if (sending) {
        port.handOver();
      }
    }
  }

  private static void read(MemorySegment stream, long offset, long address, long count) {
    NativeMemory.copy(stream.address() + offset, address, count);
  }

  private static void write(MemorySegment stream, long offset, long address, long count) {
    MemorySegment.copy(stream, offset, NativeMemory.segment(address, count), 0, count);
  }
}
