package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Pointer;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The Java API on the CUDA double. */
public class CudaApiIT extends GpuApiTestBase {
  @Override
  protected Gpu gpu() {
    return Gpu.CUDA;
  }

  /** It does what cuBLAS does, in Gantry's context and on its stream. */
  @Test
  public void aVendorsLibraryWorksInTurnWithAQueue() {
    Device device = gpuDevice(Gpu.CUDA, 0);
    if (ISOLATED) {
      fails(ErrorCode.UNSUPPORTED, device::nativeHandles);
      return;
    }
    Buffer ours = words(device, 1);
    Kernel mix = device.load(Gpu.CUDA.image(Checkout.KERNELS)).kernel("mix");
    Queue queue = device.newQueue();
    long theirs;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment address = arena.allocate(ValueLayout.JAVA_LONG);
      assertEquals("cuda", device.nativeHandles().runtime());
      call("cuCtxSetCurrent", device.nativeHandles().context());
      call("cuMemAlloc_v2", address.address(), 8);
      theirs = address.get(ValueLayout.JAVA_LONG, 0);
    }
    call("cuMemsetD8Async", theirs, 0, 8, queue.nativeHandle());
    call("cuMemsetD8Async", theirs, 9, 1, queue.nativeHandle());
    queue.launch(mix.bind(Grid.SINGLE, ours, Pointer.of(theirs)));
    call("cuMemsetD8Async", ours.address() + 1, 1, 1, queue.nativeHandle());
    queue.finish();
    assertEquals(256 + 31 + 9 + 1, word(ours));
    call("cuMemFree_v2", theirs);
  }

  private static void call(String function, long... arguments) {
    SymbolLookup cuda = SymbolLookup.libraryLookup("libcuda.so.1", Arena.global());
    assertEquals(
        0,
        (int) new NativeFunction(cuda.findOrThrow(function).address()).callWith(arguments),
        function);
  }

  @Override
  protected void assertNothingIsLeft(List<String> trace) {
    assertTrue(trace.contains("closed device 0 with 0 objects left"), trace::toString);
  }
}
