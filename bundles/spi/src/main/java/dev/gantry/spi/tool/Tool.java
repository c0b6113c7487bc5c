package dev.gantry.spi.tool;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A service that is told what a program does with its devices. Implement only the callbacks that
 * you want.
 *
 * <p>They run on the program's own threads, several at once, and the work waits for them. A begin
 * and its end come on one thread, and no end comes without its begin. A tool that arrives late is
 * first told of the devices and images that exist. One that throws is reported and hears no more.
 */
@ConsumerType
public interface Tool {
  /** Comes before everything else about a device. */
  default void deviceInitialize(ToolDevice device) {}

  /** Comes after everything else about a device. Its memory can still be read. */
  default void deviceFinalize(ToolDevice device) {}

  /** Comes before the image's first kernel. */
  default void deviceLoad(Image image) {}

  /** Comes once for each load, at the latest before the device is finalized. */
  default void deviceUnload(Image image) {}

  /** A target region or a data directive starts. */
  default void targetBegin(Target target) {}

  /** It is over, with all its parts. */
  default void targetEnd(Target target) {}

  /** A construct's clauses have been resolved, and their data operations are about to run. */
  default void mapBegin(Maps maps) {}

  /** Those have run. From begin to end, no other construct can use the items' storage. */
  default void mapEnd(Maps maps) {}

  /** Memory that is being deleted is still there now. */
  default void dataOperationBegin(DataOperation operation) {}

  /** Memory that was allocated is known now. */
  default void dataOperationEnd(DataOperation operation) {}

  /** A kernel is about to be launched. */
  default void submitBegin(Submit submit) {}

  /** It has ended. */
  default void submitEnd(Submit submit) {}

  /** Comes last, when the program ends or the tool is detached. */
  default void finish(Ending ending) {}

  /**
   * Asks for unused room on both sides of mapped data, in which a stray access does no harm. It is
   * asked once, and granted where it can be: see {@link Storage}. On such a device, all other
   * storage and what routines allocate is followed by at least 256 unused bytes.
   */
  default long marginBytes() {
    return 0;
  }

  /**
   * Tells whether it also wants the kernels, copies and fills of the Java API and of liboffload. It
   * is asked once. Their devices are other objects than OpenMP's, with the Java API's numbers, and
   * they come with no image, position or host address. Queued work is told of when it is found to
   * be over, its begin and end together. A graph's replay is one kernel, called {@code graph}.
   */
  default boolean watchesJava() {
    return false;
  }

  /**
   * Tells whether it wants all that {@link #watchesJava} gives, and also those two APIs'
   * allocations, frees and images. It is asked once. It hears only of the images that are loaded
   * while such a tool is attached, and may see the free of memory that was allocated before.
   *
   * @since 1.1
   */
  default boolean watchesAllWork() {
    return false;
  }
}
