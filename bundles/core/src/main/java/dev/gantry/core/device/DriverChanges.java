package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.spi.Driver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Removes and replaces drivers while programs run. One change happens at a time. */
public final class DriverChanges {
  private static final Duration REST_LIMIT = Duration.ofSeconds(5);
  private static final Duration FORCED_LIMIT = Duration.ofSeconds(2);

  private final DriverRoster roster;

  public DriverChanges(DriverRoster roster) {
    this.roster = roster;
  }

  /**
   * Closes the devices of a bundle's drivers, or throws and changes nothing if something on them is
   * held. Call it outside the framework's locks, before stopping the bundle.
   */
  public void remove(long bundleId) {
    replace(List.of(bundleId), List.of());
  }

  /** Likewise, but moves the devices, with all that is on them, to another bundle's drivers. */
  public void replace(long oldBundleId, long newBundleId) {
    replace(List.of(oldBundleId), List.of(newBundleId));
  }

  /** Does either for each driver of a set of bundles, and for all or none of them. */
  public void replace(List<Long> oldBundleIds, List<Long> newBundleIds) {
    membersOf(newBundleIds).forEach(DriverMember::devices);
    change(
        member -> oldBundleIds.contains(member.bundleId),
        member -> successorOf(member, newBundleIds));
  }

  private void change(
      Predicate<DriverMember> leaving, Function<DriverMember, @Nullable DriverMember> successors) {
    whileAtRest(
        leaving,
        members -> {
          List<Runnable> steps = new ArrayList<>();
          List<Runnable> undo = new ArrayList<>();
          try {
            for (DriverMember member : members) {
              prepare(member, successors.apply(member), steps, undo);
            }
          } catch (RuntimeException | LinkageError failure) {
            undo.forEach(Runnable::run);
            throw OffloadException.from(failure);
          }
          steps.forEach(Runnable::run);
        });
  }

  /**
   * Gives each driver's devices to its latest version. The one that has had them stays in reserve,
   * so a container that has installed it finds nothing to put right.
   */
  public void preferLatest() {
    for (DriverMember member : roster.members(roster::isInCharge)) {
      DriverMember standby = roster.standbyFor(member);
      if (standby != null
          && roster.isLater(standby, member)
          && !standby.hasTried.getAndSet(true)
          && handOver(member, standby)) {
        roster.add(member.driver, member.properties);
      }
    }
  }

  /**
   * Gives the devices of a driver that is stopping to another version of it, if one is in reserve.
   */
  public void fallBackFrom(Driver driver) {
    for (DriverMember member :
        roster.members(each -> each.driver.equals(driver) && roster.isInCharge(each))) {
      DriverMember standby = roster.standbyFor(member);
      if (standby != null) {
        handOver(member, standby);
      }
    }
  }

  /** Takes the devices from a driver that is stopping without having asked. It cannot refuse. */
  public void lose(Driver driver) {
    Predicate<DriverMember> stopping = member -> member.driver.equals(driver);
    roster.members(stopping).forEach(DriverMember::dismiss);
    roster.changeLock.lock();
    try {
      for (DriverMember member : roster.members(stopping)) {
        member.slots.forEach(slot -> slot.changes.markLost());
        Deadline deadline = Deadline.after(FORCED_LIMIT);
        member.slots.forEach(slot -> slot.changes.endLost(deadline));
        roster.forget(member);
      }
    } finally {
      roster.changeLock.unlock();
    }
    roster.refillVacantSlots();
  }

  /** Tells whether a bundle has drivers, and whether none of them waits behind another version. */
  public boolean isInCharge(long bundleId) {
    List<DriverMember> members = membersOf(List.of(bundleId));
    return !members.isEmpty() && members.stream().allMatch(roster::isInCharge);
  }

  /** Throws if a bundle's driver fails to list its devices for another reason than having none. */
  public void requireSound(long bundleId) {
    for (DriverMember member : membersOf(List.of(bundleId))) {
      member.devices();
      OffloadException failure = member.failure;
      if (failure != null && failure.code() == ErrorCode.UNKNOWN) {
        throw failure.within("the " + member.name + " driver cannot list its devices");
      }
    }
  }

  private boolean handOver(DriverMember from, DriverMember to) {
    try {
      if (from.listed) {
        to.devices();
      }
      change(from::equals, _ -> to);
      return true;
    } catch (OffloadException refused) {
      roster
          .log()
          .error(
              refused.within(
                  "bundle "
                      + to.bundleId
                      + " cannot take over the devices of the "
                      + from.name
                      + " driver"));
      return false;
    }
  }

  private List<DriverMember> membersOf(List<Long> bundleIds) {
    return roster.members(member -> bundleIds.contains(member.bundleId));
  }

  private @Nullable DriverMember successorOf(DriverMember member, List<Long> bundleIds) {
    return membersOf(bundleIds).stream()
        .filter(next -> next.name.equals(member.name))
        .findAny()
        .orElse(null);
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
    List<DeviceInfo> offered = successor.devices();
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
      steps.add(slot.changes.prepareHandover(successor.driver, same, undo));
    }
    steps.add(() -> roster.succeed(member, successor));
  }

  private void close(DriverMember member) {
    member.slots.forEach(slot -> slot.changes.close());
    roster.forget(member);
  }

  private static void requireNothingHeld(DriverMember member) {
    String held =
        member.slots.stream()
            .filter(slot -> !slot.holdingsEverywhere().isEmpty())
            .map(slot -> slot.info().uid() + " holds " + slot.holdingsEverywhere())
            .collect(Collectors.joining("; "));
    if (!held.isEmpty()) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "the " + member.name + " driver is in use: " + held);
    }
  }

  private void whileAtRest(Predicate<DriverMember> leaving, Consumer<List<DriverMember>> change) {
    roster.changeLock.lock();
    try {
      List<DriverMember> members = roster.members(leaving);
      List<DeviceSlot> slots = members.stream().flatMap(member -> member.slots.stream()).toList();
      try {
        Quiescence.reach(slots, REST_LIMIT);
        slots.forEach(DeviceSlot::retire);
        change.accept(members);
      } finally {
        slots.forEach(DeviceSlot::resume);
      }
    } finally {
      roster.changeLock.unlock();
    }
  }
}
