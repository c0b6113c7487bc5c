package dev.gantry.driver.cuda;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.RecordedBatch;
import dev.gantry.spi.Commands;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.List;
import java.util.function.Consumer;

/** Commands that were captured as a CUDA graph. */
final class CudaGraph implements RecordedBatch.Piece {
  private final CudaContext context;
  private final long executable;
  private final List<String> kernels;

  CudaGraph(CudaDevice device, Consumer<Commands> commands) {
    context = device.context;
    try (CudaStream stream = new CudaStream(device)) {
      context.call(
          Cuda.STREAM_BEGIN_CAPTURE, stream.handle, CudaAbi.CU_STREAM_CAPTURE_MODE_RELAXED, 0, 0);
      long graph = capture(stream, commands);
      try {
        executable = context.result(Cuda.GRAPH_INSTANTIATE, graph, 0);
      } finally {
        context.release(Cuda.GRAPH_DESTROY, graph);
      }
      kernels = stream.suspects.names();
    }
  }

  @Override
  public void submitTo(CommandStream stream) {
    CudaStream target = (CudaStream) stream;
    context.call(Cuda.GRAPH_LAUNCH, executable, target.handle, 0, 0);
    kernels.forEach(target.suspects::add);
  }

  @Override
  public void close() {
    context.release(Cuda.GRAPH_EXEC_DESTROY, executable);
  }

  private long capture(CudaStream stream, Consumer<Commands> commands) {
    try {
      commands.accept(stream);
    } catch (OffloadException refused) {
      try {
        context.release(Cuda.GRAPH_DESTROY, endCapture(stream));
      } catch (OffloadException spoiled) {
        refused.addSuppressed(spoiled);
      }
      throw refused;
    }
    return endCapture(stream);
  }

  private long endCapture(CudaStream stream) {
    long graph = OutWords.cleared(0);
    context.call(Cuda.STREAM_END_CAPTURE, stream.handle, graph, 0, 0);
    return NativeMemory.getLong(graph);
  }
}
