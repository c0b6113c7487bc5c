package dev.gantry.driver.kit;

import dev.gantry.spi.Batching;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A batch in a vendor's form, as far as that goes: copies of pageable memory need the host, so they
 * stay ordinary commands between the vendor's pieces.
 */
public final class RecordedBatch implements Batching.Batch, Commands {
  /** Commands in a vendor's form. */
  @ConsumerType
  public interface Piece extends AutoCloseable {
    /** Gives a stream the commands, once more. */
    void submitTo(CommandStream stream);

    /** Releases the vendor's object. */
    @Override
    void close();
  }

  private final LongPredicate isPageable;
  private final Function<Consumer<Commands>, Piece> compiler;
  private final List<Consumer<Commands>> run = new ArrayList<>();
  private final List<Piece> pieces = new ArrayList<>();
  private final List<Consumer<StreamQueue>> steps = new ArrayList<>();

  /**
   * Records a batch, for the queues of a {@link StreamDevice}.
   *
   * @param commands what {@link Batching#record} was given
   * @param isPageable as {@link CommandStream#isPageable}
   * @param compiler turns two or more commands into the vendor's form
   */
  public RecordedBatch(
      Consumer<Commands> commands,
      LongPredicate isPageable,
      Function<Consumer<Commands>, Piece> compiler) {
    this.isPageable = isPageable;
    this.compiler = compiler;
    try {
      commands.accept(this);
      endRun();
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  @Override
  public void submitTo(Queue queue) {
    steps.forEach(step -> step.accept((StreamQueue) queue));
  }

  @Override
  public void close() {
    pieces.forEach(Piece::close);
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    addCopy(hostAddress, target -> target.copyToDevice(deviceAddress, hostAddress, sizeBytes));
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    addCopy(hostAddress, target -> target.copyToHost(hostAddress, deviceAddress, sizeBytes));
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    run.add(target -> target.copyOnDevice(toAddress, fromAddress, sizeBytes));
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    run.add(target -> target.fill(deviceAddress, value, sizeBytes));
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    SavedLaunch saved = new SavedLaunch(launch);
    run.add(target -> saved.submitTo(target, kernel));
  }

  private void addCopy(long hostAddress, Consumer<Commands> copy) {
    if (isPageable.test(hostAddress)) {
      endRun();
      steps.add(copy::accept);
    } else {
      run.add(copy);
    }
  }

  private void endRun() {
    if (run.size() == 1) {
      steps.add(run.getFirst()::accept);
    } else if (run.size() > 1) {
      Piece piece = compiler.apply(target -> run.forEach(command -> command.accept(target)));
      pieces.add(piece);
      steps.add(queue -> queue.submit(piece::submitTo));
    }
    run.clear();
  }
}
