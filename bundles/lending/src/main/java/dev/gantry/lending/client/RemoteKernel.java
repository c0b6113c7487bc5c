package dev.gantry.lending.client;

import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.ParameterType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A kernel of a {@link RemoteProgram}. */
final class RemoteKernel implements Kernel {
  final int handle;
  private final RemoteDevice device;
  private final String name;
  private final OptionalInt maxThreads;
  private final Optional<List<ParameterType>> parameters;

  RemoteKernel(RemoteDevice device, String name, Message description) {
    this.device = device;
    this.name = name;
    handle = description.getInt();
    maxThreads = readCount(description);
    boolean described = description.getFlag();
    List<ParameterType> types = new ArrayList<>();
    while (description.remaining() > 0) {
      types.add(description.getConstant(ParameterType.class));
    }
    parameters = described ? Optional.of(List.copyOf(types)) : Optional.empty();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Optional<List<ParameterType>> parameters() {
    return parameters;
  }

  @Override
  public OptionalInt maxThreadsPerGroup() {
    return maxThreads;
  }

  @Override
  public OptionalInt preferredThreadsPerGroup(int dynamicSharedBytes) {
    return device.ask(
        Protocol.PREFERRED_THREADS,
        request -> request.putInt(handle).putInt(dynamicSharedBytes),
        RemoteKernel::readCount);
  }

  private static OptionalInt readCount(Message from) {
    int count = from.getInt();
    return count < 0 ? OptionalInt.empty() : OptionalInt.of(count);
  }
}
