package dev.gantry.driver.levelzero;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Puts a stream's commands in order, which command lists do not: each signals an event, and waits
 * for that of the one before. Its stream's lock guards it.
 */
final class EventChain {
  /** With more commands than this, each new one looks whether the oldest have ended. */
  private static final int UNWATCHED_COMMANDS = 32;

  private final ZeContext context;
  private final ZeEvents events;
  private final ArrayDeque<ZeEvents.Event> unfinished = new ArrayDeque<>();
  private final MemorySegment waits = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, 2);
  private int waitCount;

  EventChain(ZeContext context, ZeEvents events) {
    this.context = context;
    this.events = events;
  }

  /** Returns the event for the next command, which also waits for another stream's, if given. */
  ZeEvents.Event begin(ZeEvents.@Nullable Event foreign) {
    while (unfinished.size() > UNWATCHED_COMMANDS && unfinished.element().isDone()) {
      letGo(unfinished.remove());
    }
    ZeEvents.Event event = events.borrow();
    waitCount = 0;
    event.previous = awaited(unfinished.peekLast());
    event.foreign = awaited(foreign);
    return event;
  }

  /** Returns how many events the command that was begun waits for. */
  int waitCount() {
    return waitCount;
  }

  long waitsAddress() {
    return waitCount == 0 ? 0 : waits.address();
  }

  /** Adds the command that was begun, or throws why appending it failed. */
  void end(ZeEvents.Event event, Ze function, int status) {
    if (status == ZeAbi.ZE_RESULT_SUCCESS) {
      unfinished.add(event);
    } else {
      letGo(event);
      context.check(function, status);
    }
  }

  /** Returns the last command's event, which the caller closes, or null if all have ended. */
  ZeEvents.@Nullable Event holdLast() {
    ZeEvents.Event last = unfinished.peekLast();
    return last == null ? null : last.hold();
  }

  /** Forgets the commands up to one that has ended, and whose event the caller holds. */
  void reached(ZeEvents.Event event) {
    for (boolean found = !unfinished.contains(event); !found; ) {
      ZeEvents.Event oldest = unfinished.remove();
      found = oldest.equals(event);
      letGo(oldest);
    }
  }

  private ZeEvents.@Nullable Event awaited(ZeEvents.@Nullable Event event) {
    if (event != null) {
      waits.setAtIndex(ValueLayout.JAVA_LONG, waitCount++, event.hold().handle);
    }
    return event;
  }

  private static void letGo(ZeEvents.Event event) {
    if (event.previous != null) {
      event.previous.close();
    }
    if (event.foreign != null) {
      event.foreign.close();
    }
    event.close();
  }
}
