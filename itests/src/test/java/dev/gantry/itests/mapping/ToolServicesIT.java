package dev.gantry.itests.mapping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.OffloadException;
import dev.gantry.ompt.ToolBoard;
import dev.gantry.openmp.mapping.MapType;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.osgi.framework.ServiceReference;

/** What the SPI promises to Java tools. */
class ToolServicesIT {
  private final Bench bench = new Bench();
  private final ToolBoard board = new ToolBoard(bench.registry);
  private final List<Bench.Entry> item =
      List.of(new Bench.Entry(bench.hostMemory(64), 64, MapType.TO | MapType.FROM));

  /** Writes down what it is told, and marks each construct with itself. */
  private static class Diary implements Tool {
    final List<String> lines = new CopyOnWriteArrayList<>();

    @Override
    public void deviceInitialize(ToolDevice device) {
      lines.add("initialize " + device.info().name());
    }

    @Override
    public void targetBegin(Target target) {
      lines.add(target.kind() + " with " + target.data());
      target.setData(this);
    }

    @Override
    public void mapBegin(Maps maps) {
      lines.add(maps.phase() + " " + maps.items().getFirst().sizeBytes());
    }

    @Override
    public void dataOperationEnd(DataOperation operation) {
      lines.add(operation.kind() + (operation.failed() ? " failed" : ""));
    }

    @Override
    public void targetEnd(Target target) {
      lines.add(
          (target.data() == this ? "end" : "a stranger's end")
              + (target.failed() ? " failed" : ""));
    }

    @Override
    public void deviceFinalize(ToolDevice device) {
      lines.add("finalize");
    }

    @Override
    public void finish(Ending ending) {
      lines.add("finish " + ending.isProgramEnd());
    }
  }

  @AfterEach
  void close() {
    bench.close();
  }

  @Test
  void eachOfSeveralToolsHearsEverythingAndKeepsItsOwnData() {
    Diary first = new Diary();
    Diary second = new Diary();
    ServiceReference<Tool> leaving = attach(first);
    attach(second);
    enterAndExit();
    board.removeTool(leaving);
    List<String> both =
        List.of(
            "initialize Double",
            "ENTER_DATA with null",
            "ENTER 64",
            "ALLOCATE",
            "TO_DEVICE",
            "end",
            "EXIT_DATA with null",
            "EXIT 64",
            "FROM_DEVICE",
            "DELETE",
            "end");
    assertEquals(both, second.lines);
    enterAndExit();
    assertEquals(
        Stream.concat(both.stream(), Stream.of("finalize", "finish false")).toList(), first.lines);
  }

  @Test
  void aToolThatArrivesInsideAConstructSeesNoEndOfIt() {
    Diary late = new Diary();
    attach(
        new Tool() {
          @Override
          public void targetBegin(Target target) {
            attach(late);
          }
        });
    bench.run(Target.Kind.ENTER_DATA, item);
    assertEquals(List.of("initialize Double"), late.lines);
  }

  @Test
  void aToolThatThrowsIsDroppedAndTheWorkGoesOn() {
    Diary thrower =
        new Diary() {
          @Override
          public void mapBegin(Maps maps) {
            throw new StackOverflowError("for the test");
          }
        };
    Diary other = new Diary();
    attach(thrower);
    attach(other);
    enterAndExit();
    assertEquals(List.of("initialize Double", "ENTER_DATA with null"), thrower.lines);
    assertEquals(11, other.lines.size());
    assertEquals(2, bench.driver.copies());
  }

  @Test
  void aConstructThatFailsStillEnds() {
    Diary diary = new Diary();
    attach(diary);
    bench.driver.limitMemoryTo(0);
    assertThrows(OffloadException.class, () -> bench.run(Target.Kind.ENTER_DATA, item));
    assertEquals("end failed", diary.lines.getLast());
  }

  @Test
  void toolsComeAndGoUnderLoad() {
    CompletableFuture<List<String>> visits =
        CompletableFuture.supplyAsync(
            () ->
                Stream.generate(this::visit).limit(300).flatMap(List::stream).distinct().toList());
    while (!visits.isDone()) {
      enterAndExit();
    }
    assertTrue(
        visits.join().contains("end") && !visits.join().contains("a stranger's end"),
        visits.join()::toString);
  }

  private List<String> visit() {
    Diary diary = new Diary();
    ServiceReference<Tool> reference = attach(diary);
    while (diary.lines.size() < 8) {
      Thread.yield();
    }
    board.removeTool(reference);
    assertEquals("finish false", diary.lines.getLast());
    return diary.lines;
  }

  private void enterAndExit() {
    bench.run(Target.Kind.ENTER_DATA, item);
    bench.run(Target.Kind.EXIT_DATA, item);
  }

  /** The board uses a reference only as a key. */
  private ServiceReference<Tool> attach(Tool tool) {
    @SuppressWarnings("unchecked")
    ServiceReference<Tool> reference =
        (ServiceReference<Tool>)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ServiceReference.class},
                (_, _, _) -> System.identityHashCode(tool));
    board.addTool(tool, reference);
    return reference;
  }
}
