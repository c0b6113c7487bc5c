package dev.gantry.lending.client;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import java.util.Optional;
import java.util.function.Function;

/** An image that a server has loaded. */
final class RemoteProgram implements Program {
  private static final int MAX_NAME_CHARS = 32 * 1024;

  private final RemoteDevice device;
  private final int handle;

  RemoteProgram(RemoteDevice device, int handle) {
    this.device = device;
    this.handle = handle;
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    return find(Protocol.KERNEL, name, answer -> new RemoteKernel(device, name, answer));
  }

  @Override
  public Optional<Global> global(String name) {
    return find(Protocol.GLOBAL, name, answer -> new Global(answer.getLong(), answer.getLong()));
  }

  @Override
  public void construct() {
    device.run(Protocol.CONSTRUCT, request -> request.putInt(handle));
  }

  @Override
  public void destruct() {
    device.run(Protocol.DESTRUCT, request -> request.putInt(handle));
  }

  @Override
  public void close() {
    device.release(Protocol.UNLOAD, request -> request.putInt(handle));
  }

  private <T> Optional<T> find(int request, String name, Function<Message, T> read) {
    if (name.length() > MAX_NAME_CHARS) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a remote symbol has at most " + MAX_NAME_CHARS + " characters, not " + name.length());
    }
    return device.ask(
        request,
        arguments -> arguments.putInt(handle).putText(name),
        answer -> answer.getFlag() ? Optional.of(read.apply(answer)) : Optional.empty());
  }
}
