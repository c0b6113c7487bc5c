package dev.gantry.tool.check;

import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Submit;
import dev.gantry.tool.check.Origins.Event;
import dev.gantry.tool.check.Origins.Origin;
import dev.gantry.tool.check.Ranges.Range;

/**
 * Says what is wrong with an access that the hooks have stopped at, and which clause to change.
 * Each method returns the addresses that its report stands for.
 */
final class AccessReports {
  private static final long PAGE_BYTES = 4096;

  private final Findings findings;
  private final Blocks blocks;
  private final Origins origins;
  private final CodeLines lines;
  private final WorkerDriver driver;

  AccessReports(
      Findings findings, Blocks blocks, Origins origins, CodeLines lines, WorkerDriver driver) {
    this.findings = findings;
    this.blocks = blocks;
    this.origins = origins;
    this.lines = lines;
    this.driver = driver;
  }

  Range explain(Question access) {
    return switch (access.kind()) {
      case DEVICE_READS_OUTSIDE, DEVICE_WRITES_OUTSIDE -> outside(access);
      case DEVICE_READS_UNSET, DEVICE_READS_STALE, DEVICE_READS_SENT_BAD ->
          blocks
              .holding(access.address())
              .map(block -> badRead(access, block))
              .orElse(pageOf(access));
      case HOST_USES_DEVICE -> devicePointer(access);
      default -> onHost(access);
    };
  }

  private Range outside(Question access) {
    long address = access.address();
    String verb = access.kind() == Question.Kind.DEVICE_READS_OUTSIDE ? "reads" : "writes";
    Block gone = blocks.endedAt(address).orElse(null);
    Block block = blocks.near(address).orElse(null);
    if (gone != null && (block == null || gone.distanceTo(block.begin) > PAGE_BYTES)) {
      report(
          Bug.DANGLING_POINTER,
          access,
          gone,
          "was "
              + (gone.storage == null ? "freed" : "unmapped" + findings.at(gone.endedAt))
              + ", and a kernel still "
              + verb
              + " it; keep it until the last kernel has ended");
      return gone.reach();
    }
    if (block != null) {
      report(
          Bug.OUT_OF_BOUNDS,
          access,
          block,
          "has "
              + block.sizeBytes
              + " bytes on the device, and a kernel "
              + verb
              + " byte "
              + (address - block.begin)
              + "; correct the index, or enlarge "
              + (block.storage == null
                  ? "the allocation" + allocatedAt(block)
                  : "the section in its clause" + findings.at(block.position())));
      return block.reach();
    }
    if (driver.device(access.worker()).memory.isFree(address)) {
      findings.bug(
          Bug.OUT_OF_BOUNDS,
          positionOf(access),
          "",
          "a kernel " + verb,
          "far from all mapped data; correct the index");
      return Range.ALL;
    }
    // The runtime has put something of its own there, such as a Fortran type's table.
    Library.WRITTEN.call(address, access.sizeBytes());
    return new Range(0, 0);
  }

  private Range badRead(Question access, Block block) {
    String read = "is read by a kernel at byte " + (access.address() - block.begin) + ", which ";
    if (access.kind() == Question.Kind.DEVICE_READS_STALE) {
      report(
          Bug.STALE_DATA,
          access,
          block,
          read
              + "the host has changed since the device got it"
              + (block.is(Storage.Kind.GLOBAL)
                  ? " by 'declare target'"
                  : findings.at(block.position()))
              + "; add 'target update to' before the kernel"
              + findings.at(blocks.kernelIn(access.worker()))
              + ", or use map(always, to:) there");
    } else if (access.kind() == Question.Kind.DEVICE_READS_SENT_BAD && block.spoiledBy != 0) {
      report(
          Bug.LOST_RESULT,
          access,
          block,
          read + "an earlier kernel has changed, but " + lossOf(origins.get(block.spoiledBy)));
    } else {
      report(
          Bug.UNINITIALISED_DATA,
          access,
          block,
          read
              + "nothing has written on the device; "
              + (block.storage == null
                  ? "copy to it after its allocation" + allocatedAt(block)
                  : block.is(Storage.Kind.PRIVATE)
                      ? "make it firstprivate" + findings.at(block.position())
                      : "use map(to:) or map(tofrom:) for all of it"
                          + findings.at(block.position())));
    }
    return block.reach();
  }

  private Range devicePointer(Question access) {
    Block block =
        blocks.near(access.address()).or(() -> blocks.endedAt(access.address())).orElse(null);
    String advice = "; a GPU's address works only in a kernel, or with omp_target_memcpy";
    if (block == null) {
      findings.bug(
          Bug.DEVICE_POINTER,
          positionOf(access),
          "",
          "the host",
          "uses a device's memory" + advice);
      return pageOf(access);
    }
    report(
        Bug.DEVICE_POINTER,
        access,
        block,
        (block.storage == null ? "that was allocated" + allocatedAt(block) + " " : "")
            + "is used by the host through its address on the device"
            + advice);
    return block.reach();
  }

  private Range onHost(Question access) {
    Origin origin = origins.get(access.detail());
    Block block =
        origin.event() != Event.MAPPED
            ? null
            : blocks.all().stream()
                .filter(each -> isCopyOf(each, access.address()))
                .findFirst()
                .orElse(null);
    Origin cause = block == null || block.spoiledBy == 0 ? origin : origins.get(block.spoiledBy);
    Bug kind;
    String text;
    switch (access.kind()) {
      case HOST_READS_STALE -> {
        kind = Bug.STALE_DATA;
        text =
            "is read by the host, but a kernel has changed it"
                + (block == null || !block.lastKernel.isKnown()
                    ? ""
                    : " (the last ran" + findings.at(block.lastKernel) + ")")
                + " and it is still mapped"
                + (origin.mappedAt().isKnown()
                    ? " from " + findings.at(origin.mappedAt()).substring(" at ".length())
                    : "")
                + "; add 'target update from' before this line, or end that mapping with map(from:)";
      }
      case HOST_READS_LOST -> {
        kind = Bug.LOST_RESULT;
        text = "is read by the host, and a kernel has changed it, but " + lossOf(cause);
      }
      case HOST_READS_UNSET -> {
        kind = Bug.UNINITIALISED_DATA;
        text =
            "is read by the host, but the copy back"
                + findings.at(cause.position())
                + " has overwritten it with what nothing had written on the device; use map(tofrom:)"
                + findings.at(cause.mappedAt())
                + ", or copy back only what kernels write";
      }
      default -> {
        kind = Bug.NOWAIT_RACE;
        text =
            "is "
                + (access.kind() == Question.Kind.HOST_READS_HELD ? "read" : "written")
                + " by the host while the nowait construct"
                + findings.at(origin.position())
                + " still has it; add a taskwait or a depend clause before this line";
      }
    }
    findings.bug(kind, positionOf(access), origin.name(), origin.item(), text);
    Range host = block == null ? null : block.host;
    return host == null ? pageOf(access) : host;
  }

  private String lossOf(Origin origin) {
    return origin.event() == Event.OVERWRITTEN
        ? "the copy to the device"
            + findings.at(origin.position())
            + " has overwritten that; copy from the device there, or before"
        : "its mapping has ended"
            + findings.at(origin.position())
            + " without a copy back; use map(tofrom:) or map(from:) there";
  }

  private void report(Bug kind, Question access, Block block, String text) {
    findings.bug(kind, positionOf(access), nameOf(block, access), block.sizeBytes, text);
  }

  /** An allocation goes by the kernel's argument that points into it. */
  private String nameOf(Block block, Question access) {
    return !block.name().isEmpty()
        ? block.name()
        : blocks.runningIn(access.worker()).stream()
            .flatMap(kernel -> kernel.arguments().stream())
            .filter(argument -> block.holds(argument.value()))
            .map(Submit.Argument::name)
            .findFirst()
            .orElse("");
  }

  private String allocatedAt(Block block) {
    return findings.at(lines.onHost(block.madeBy - 1));
  }

  private SourcePosition positionOf(Question access) {
    return lines.of(access, blocks.kernelIn(access.worker()));
  }

  private static boolean isCopyOf(Block block, long hostAddress) {
    Range host = block.host;
    return host != null && host.overlaps(new Range(hostAddress, hostAddress + 1));
  }

  private static Range pageOf(Question access) {
    long page = access.address() & -PAGE_BYTES;
    return new Range(page, page + PAGE_BYTES);
  }
}
