package dev.gantry.itests.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.rpc.RpcService;
import dev.gantry.handler.libc.LibcHandler;
import dev.gantry.itests.doubles.DriverDouble;
import dev.gantry.itests.doubles.Stand;
import dev.gantry.rpc.RpcServer;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Program;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.ComponentServiceObjects;

/**
 * A kernel that writes the input to its port, a packet at a time, for the real server and the C
 * library's handler. It asks only for calls that touch no file.
 */
public final class MailboxFuzzer implements Program {
  private static final int[] OPCODES = {
    'G' << 24, 'G' << 24 | 1, 'c' << 24 | 0x8002, 'c' << 24 | 0x8000, 'c' << 24 | 10, 'c' << 24 | 11
  };
  private static final int CLIENT_BYTES = 552;
  private static final int PACKET_BYTES = 64;
  private static final int STOP = 12;

  private static final DriverDouble DRIVER = new DriverDouble();
  private static final long CLIENT = DRIVER.allocate(MemoryKind.DEVICE, CLIENT_BYTES, Long.BYTES);
  private static final DeviceSlot SLOT = start();

  private final ByteBuffer input;

  private MailboxFuzzer(byte[] input) {
    this.input = ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    DRIVER.loadAs(new MailboxFuzzer(input));
    try {
      SLOT.inside(
          device -> device.unload(device.load(new DeviceImage("", "", MemorySegment.NULL), 0)));
    } catch (OffloadException refused) {
      for (Throwable cause = refused; cause != null; cause = cause.getCause()) {
        assertTrue(cause instanceof OffloadException, refused::getMessage);
      }
    }
  }

  /** A constructor is served as a kernel is. */
  @Override
  public void construct() {
    MemorySegment client = DRIVER.memoryAt(CLIENT, CLIENT_BYTES);
    long reply = client.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, 1);
    long request = client.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, 2);
    long header = client.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, 3);
    MemorySegment packet =
        NativeMemory.segment(client.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, 4), PACKET_BYTES);
    while (input.remaining() >= 2 && NativeMemory.getInt(header + STOP) == 0) {
      int choice = Byte.toUnsignedInt(input.get());
      byte[] bytes =
          new byte
              [Math.min(Byte.toUnsignedInt(input.get()) % (PACKET_BYTES + 1), input.remaining())];
      input.get(bytes);
      packet.fill((byte) 0).copyFrom(MemorySegment.ofArray(bytes));
      NativeMemory.putLong(header, choice < 250 ? 1 : choice - 250);
      NativeMemory.putInt(header + Long.BYTES, OPCODES[choice % OPCODES.length]);
      int flag = NativeMemory.getInt(request) ^ (choice == 249 ? 2 : 1);
      VarHandle.fullFence();
      NativeMemory.putInt(request, flag);
      while (NativeMemory.getInt(reply) != flag) {
        VarHandle.fullFence();
        Thread.yield();
      }
    }
  }

  @Override
  public Optional<Kernel> kernel(String name) {
    return Optional.empty();
  }

  @Override
  public Optional<Global> global(String name) {
    return name.equals(RpcService.CLIENT)
        ? Optional.of(new Global(CLIENT, CLIENT_BYTES))
        : Optional.empty();
  }

  @Override
  public void close() {
    // It holds nothing.
  }

  @SuppressWarnings("unchecked")
  private static DeviceSlot start() {
    DeviceRegistry registry =
        new DeviceRegistry(new RuntimeSettings(Map.of("gantry.rpc.max.bytes", "1M")));
    DRIVER.limitMemoryTo(16 << 20);
    registry.addDriver(DRIVER, Map.of());
    RpcServer server = new RpcServer(Stand.context(), registry);
    server.addHandler(
        new LibcHandler(),
        Stand.in(ServiceReference.class, Map.of("getProperty", OPCODES, "compareTo", 0)));
    registry.setRpcService(Stand.in(ComponentServiceObjects.class, Map.of("getService", server)));
    return registry.slots().getFirst();
  }
}
