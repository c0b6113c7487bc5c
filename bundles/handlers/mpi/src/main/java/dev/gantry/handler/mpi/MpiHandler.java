package dev.gantry.handler.mpi;

import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.spi.rpc.Packet;
import dev.gantry.spi.rpc.RpcOpcodes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;

/**
 * MPI for kernels, through the program's own library. Data travels through host buffers, so that
 * library need not know of GPUs. launcher/device/src/rpc/mpi.c is the other side.
 */
@Component
@RpcOpcodes({
  MpiHandler.RANK,
  MpiHandler.SIZE,
  MpiHandler.SEND,
  MpiHandler.RECEIVE,
  MpiHandler.SEND_RECEIVE,
  MpiHandler.BARRIER,
  MpiHandler.BROADCAST,
  MpiHandler.ALL_REDUCE
})
public final class MpiHandler implements Handler {
  static final int RANK = 'M' << 24;
  static final int SIZE = RANK | 1;
  static final int SEND = RANK | 2;
  static final int RECEIVE = RANK | 3;
  static final int SEND_RECEIVE = RANK | 4;
  static final int BARRIER = RANK | 5;
  static final int BROADCAST = RANK | 6;
  static final int ALL_REDUCE = RANK | 7;

  private volatile @Nullable Mpi mpi;

  /** Every call is a packet and a buffer, and so is its answer. Lanes are served in their order. */
  @Override
  public void serve(Call call) {
    List<Packet> packets = call.receive();
    List<MemorySegment> sent = call.receiveBuffers();
    Mpi library = mpi();
    List<MemorySegment> received = new ArrayList<>();
    for (Packet packet : packets) {
      Request request = new Request(library, call, packet, sent.get(packet.lane()));
      received.add(library.whenAllowed(request::run));
    }
    call.send(_ -> {});
    call.sendBuffers(received);
  }

  private Mpi mpi() {
    Mpi found = mpi;
    if (found == null) {
      mpi = found = Mpi.ofProgram();
    }
    return found;
  }
}
