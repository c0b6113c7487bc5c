package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.rpc.RpcDevice;
import dev.gantry.core.rpc.RpcLink;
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
    /** Not at all: their address does, as the kernel runs on a processor. */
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
        fetch(stream, NativeMemory.getLong(at + Long.BYTES));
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
    if (form == Form.BY_ADDRESS) {
      sendByAddress(streams.getFirst());
      return;
    }
    long packets = port.beginSend();
    int lane = 0;
    for (long mask = port.laneMask; mask != 0; mask &= mask - 1) {
      long at = packets + packetOffset(mask);
      MemorySegment stream = streams.get(lane++);
      NativeMemory.putLong(at, stream.byteSize());
      write(stream, 0, at + Long.BYTES, Math.min(stream.byteSize(), FIRST_BYTES));
    }
    port.handOver();
    moveRest(streams, form, true);
  }

  private void fetch(MemorySegment stream, long kernelAddress) {
    RpcDevice device = port.session.link.device();
    if (sharesMemory(device)) {
      NativeMemory.copy(stream.address(), kernelAddress, stream.byteSize());
    } else if (stream.byteSize() > 0) {
      device.copyToHost(stream.address(), kernelAddress, stream.byteSize());
    }
  }

  /** A processor's call has one lane. */
  private void sendByAddress(MemorySegment stream) {
    long sizeBytes = stream.byteSize();
    MemorySegment source = stream.isNative() ? stream : allocator.apply(sizeBytes).copyFrom(stream);
    try {
      if (sharesMemory(port.session.link.device()) || sizeBytes == 0) {
        offer(source.address(), sizeBytes);
      } else {
        offerOnDevice(source.address(), sizeBytes);
      }
    } finally {
      java.lang.ref.Reference.reachabilityFence(source);
    }
  }

  private static boolean sharesMemory(RpcDevice device) {
    return device.remote() == null && device.info().sharesHostMemory();
  }

  /** A kernel in another process cannot read this process's memory. */
  private void offerOnDevice(long hostAddress, long sizeBytes) {
    RpcLink link = port.session.link;
    long block = link.heap().allocate(sizeBytes);
    if (block == 0) {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES,
          "the device has no room for an answer of " + sizeBytes + " bytes");
    }
    link.device().copyToDevice(block, hostAddress, sizeBytes);
    offer(block, sizeBytes);
    link.heap().free(block);
  }

  private void offer(long kernelAddress, long sizeBytes) {
    long packet = port.beginSend();
    NativeMemory.putLong(packet, sizeBytes);
    NativeMemory.putLong(packet + Long.BYTES, kernelAddress);
    port.handOver();
    port.beginReceive(); // The kernel says that it has copied them.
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
