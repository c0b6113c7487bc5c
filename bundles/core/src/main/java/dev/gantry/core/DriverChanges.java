package dev.gantry.core;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Removes and replaces drivers while programs run. Call these outside the framework's locks, before
 * stopping the old bundle. Each either succeeds or throws and leaves all as it was.
 */
public final class DriverChanges {
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(5);

  private final DeviceRegistry registry;

  DriverChanges(DeviceRegistry registry) {
    this.registry = registry;
  }

  /** Closes the devices of a bundle's drivers, unless something on them is held. */
  public synchronized void remove(long bundleId) {
    List<DriverMember> members = registry.membersOf(bundleId);
    whileDrained(
        members,
        () -> {
          members.forEach(DriverChanges::requireNothingHeld);
          members.forEach(this::close);
        });
  }

  /** Moves the devices of one bundle's drivers, with all that is on them, to those of another. */
  public synchronized void replace(long oldBundleId, long newBundleId) {
    List<DriverMember> members = registry.membersOf(oldBundleId);
    List<DriverMember> successors = registry.membersOf(newBundleId);
    whileDrained(
        members,
        () -> {
          List<Runnable> steps = new ArrayList<>();
          List<Runnable> undo = new ArrayList<>();
          try {
            for (DriverMember member : members) {
              prepare(
                  member,
                  successors.stream()
                      .filter(next -> next.name.equals(member.name))
                      .findAny()
                      .orElse(null),
                  steps,
                  undo);
            }
          } catch (RuntimeException | LinkageError failure) {
            undo.forEach(Runnable::run);
            throw OffloadException.from(failure);
          }
          steps.forEach(Runnable::run);
        });
  }

  /** Throws if a bundle's driver fails to list its devices for another reason than having none. */
  public void requireSound(long bundleId) {
    for (DriverMember member : registry.membersOf(bundleId)) {
      member.probe();
      OffloadException failure = member.failure;
      if (failure != null && failure.code() == ErrorCode.UNKNOWN) {
        throw failure.within("the " + member.name + " driver cannot list its devices");
      }
    }
  }

  private void prepare(
      DriverMember member,
      @Nullable DriverMember successor,
      List<Runnable> steps,
      List<Runnable> undo) {
    if (successor == null) {
      requireNothingHeld(member);
      steps.add(() -> close(member));
      return;
    }
    List<DeviceInfo> offered = successor.probe();
    for (DeviceSlot slot : member.slots) {
      DeviceInfo same =
          offered.stream()
              .filter(info -> info.uid().equals(slot.info().uid()))
              .findAny()
              .orElseThrow(
                  () ->
                      new OffloadException(
                          ErrorCode.NOT_FOUND,
                          "the new version does not offer " + slot.info().uid()));
      steps.add(slot.prepareHandover(successor.driver, same, undo));
    }
    steps.add(() -> registry.succeed(member, successor));
  }

  private void close(DriverMember member) {
    registry.forget(member.driver).forEach(DeviceSlot::close);
  }

  private static void requireNothingHeld(DriverMember member) {
    String held =
        member.slots.stream()
            .filter(slot -> !slot.holdings().isEmpty())
            .map(slot -> slot.info().uid() + " holds " + slot.holdings())
            .collect(Collectors.joining("; "));
    if (!held.isEmpty()) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "the " + member.name + " driver is in use: " + held);
    }
  }

  private void whileDrained(List<DriverMember> members, Runnable change) {
    List<DeviceSlot> slots = members.stream().flatMap(member -> member.slots.stream()).toList();
    try {
      for (DeviceSlot slot : slots) {
        if (!slot.drain(DRAIN_LIMIT)) {
          throw new OffloadException(
              ErrorCode.INVALID_ARGUMENT,
              slot.info().uid()
                  + " is still at work after "
                  + DRAIN_LIMIT.toSeconds()
                  + " seconds");
        }
      }
      registry.pendingWork().retire();
      change.run();
    } finally {
      slots.forEach(DeviceSlot::resume);
    }
  }
}
