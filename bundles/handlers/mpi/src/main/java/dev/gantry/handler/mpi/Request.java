package dev.gantry.handler.mpi;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.mpi.Datatype;
import dev.gantry.mpi.Reduction;
import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Packet;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One lane's call. Its packet is ten {@code int}s, and four others in the answer. */
final class Request {
  private static final int COMMUNICATOR = 0;
  private static final int OPERATION = 1;

  // Where the two messages start, and the fields of each.
  private static final int OUTGOING = 2;
  private static final int INCOMING = 6;
  private static final int COUNT = 0;
  private static final int TYPE = 1;
  private static final int PEER = 2;
  private static final int TAG = 3;

  // The answer.
  private static final int ERROR = 0;
  private static final int RANK = 1;
  private static final int ANSWERED_TAG = 2;
  private static final int ANSWERED_COUNT = 3;

  private static final int STATUS_BYTES = 32;

  /** A buffer, with MPI's arguments for it. */
  private record Message(
      MemorySegment data, int count, Datatype type, long typeHandle, int peer, int tag) {}

  private final Mpi mpi;
  private final Call call;
  private final MemorySegment fields;
  private final MemorySegment sent;

  Request(Mpi mpi, Call call, Packet packet, MemorySegment sent) {
    this.mpi = mpi;
    this.call = call;
    fields = packet.bytes();
    this.sent = sent;
  }

  /** Puts the answer in the packet, and returns the data for the kernel. */
  MemorySegment run() {
    long communicator = mpi.abi.communicator(get(COMMUNICATOR));
    return switch (call.opcode()) {
      case MpiHandler.RANK -> ask("MPI_Comm_rank", communicator);
      case MpiHandler.SIZE -> ask("MPI_Comm_size", communicator);
      case MpiHandler.BARRIER -> finish(mpi.call("MPI_Barrier", communicator), MemorySegment.NULL);
      case MpiHandler.SEND -> finish(send(communicator), MemorySegment.NULL);
      case MpiHandler.RECEIVE, MpiHandler.SEND_RECEIVE -> receive(communicator);
      case MpiHandler.BROADCAST -> broadcast(communicator);
      default -> allReduce(communicator);
    };
  }

  private MemorySegment ask(String function, long communicator) {
    MemorySegment answer = call.allocate(Integer.BYTES);
    int error = mpi.call(function, communicator, answer.address());
    set(RANK, answer.get(ValueLayout.JAVA_INT, 0));
    return finish(error, MemorySegment.NULL);
  }

  private int send(long communicator) {
    return mpi.call("MPI_Send", words(communicator, 0, message(OUTGOING, sent)));
  }

  private MemorySegment receive(long communicator) {
    Message in = message(INCOMING, null);
    MemorySegment status = call.allocate(STATUS_BYTES);
    int error =
        call.opcode() == MpiHandler.RECEIVE
            ? mpi.call("MPI_Recv", words(communicator, status.address(), in))
            : mpi.call(
                "MPI_Sendrecv", words(communicator, status.address(), message(OUTGOING, sent), in));
    MemorySegment counted = call.allocate(Integer.BYTES);
    if (error == 0) {
      error = mpi.call("MPI_Get_count", status.address(), in.typeHandle(), counted.address());
    }
    int count = Math.clamp(counted.get(ValueLayout.JAVA_INT, 0), 0, in.count());
    set(RANK, mpi.abi.sourceIn(status));
    set(ANSWERED_TAG, mpi.abi.tagIn(status));
    set(ANSWERED_COUNT, count);
    return finish(error, in.data().asSlice(0, (long) count * in.type().sizeBytes));
  }

  /** Only the root sends data, and only the others get any. */
  private MemorySegment broadcast(long communicator) {
    boolean isRoot = sent.byteSize() > 0;
    Message it = message(INCOMING, isRoot ? sent : null);
    int error =
        mpi.call(
            "MPI_Bcast", it.data().address(), it.count(), it.typeHandle(), it.peer(), communicator);
    return finish(error, isRoot ? MemorySegment.NULL : it.data());
  }

  private MemorySegment allReduce(long communicator) {
    Message out = message(OUTGOING, sent);
    MemorySegment result = call.allocate(sent.byteSize());
    long operation = mpi.abi.handleOf(among(Reduction.values(), get(OPERATION), "operation"));
    return finish(
        mpi.call(
            "MPI_Allreduce",
            sent.address(),
            result.address(),
            out.count(),
            out.typeHandle(),
            operation,
            communicator),
        result);
  }

  private MemorySegment finish(int error, MemorySegment data) {
    set(ERROR, error);
    return error == 0 ? data : MemorySegment.NULL;
  }

  /** Reads a message whose data has come, or makes room for it. */
  private Message message(int start, @Nullable MemorySegment data) {
    Datatype type = among(Datatype.values(), get(start + TYPE), "type");
    int count = get(start + COUNT);
    long sizeBytes = (long) count * type.sizeBytes;
    if (count < 0 || (data != null && data.byteSize() != sizeBytes)) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE, "the count " + count + " is negative, or not that of its data");
    }
    return new Message(
        data != null ? data : call.allocate(sizeBytes),
        count,
        type,
        mpi.abi.handleOf(type),
        mpi.abi.rank(get(start + PEER)),
        mpi.abi.tag(get(start + TAG)));
  }

  /** Returns the arguments of a point-to-point function. One without a status ignores it. */
  private static long[] words(long communicator, long status, Message... messages) {
    return LongStream.concat(
            Stream.of(messages)
                .flatMapToLong(
                    it ->
                        LongStream.of(
                            it.data().address(), it.count(), it.typeHandle(), it.peer(), it.tag())),
            LongStream.of(communicator, status))
        .toArray();
  }

  private static <T> T among(T[] values, int number, String what) {
    if (number < 1 || number > values.length) {
      throw new OffloadException(
          ErrorCode.INVALID_ENUMERATION,
          "the " + what + " " + number + " is none of those in gantry/mpi.h");
    }
    return values[number - 1];
  }

  private int get(int field) {
    return fields.getAtIndex(ValueLayout.JAVA_INT, field);
  }

  private void set(int field, int value) {
    fields.setAtIndex(ValueLayout.JAVA_INT, field, value);
  }
}
