package dev.gantry.openmp.replay;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * One launch with all that it needs. Its file is a ZIP archive, whose entries docs/tools.md lists.
 *
 * @param argumentsVersion the version of the compiler's kernel arguments
 * @param shape the clauses' teams and threads along three axes, and the dynamic shared bytes
 * @param arguments the kernel's own parameters
 */
public record Recording(
    String kernel,
    int argumentsVersion,
    List<Long> shape,
    long tripCount,
    List<Long> arguments,
    MemorySegment image,
    List<Block> blocks) {
  public static final int SHAPE_NUMBERS = 7;

  private static final String VERSION = "1";
  private static final String LAUNCH = "launch.properties";
  private static final int MAX_LAUNCH_BYTES = 1 << 28;
  private static final int BUFFER_BYTES = 1 << 16;

  /**
   * A range of the device's memory, with what it held before and after the launch.
   *
   * @param base the address from which the program indexes it, which may lie outside it
   * @param symbol its name if it is a variable of the image, or nothing
   */
  public record Block(
      long address, long base, String symbol, MemorySegment before, MemorySegment after) {
    public long sizeBytes() {
      return before.byteSize();
    }
  }

  public long memoryBytes() {
    return blocks.stream().mapToLong(Block::sizeBytes).sum();
  }

  /** A file of that name is replaced only by a whole one. */
  public void write(Path file) throws IOException {
    Path part = file.resolveSibling("." + ProcessHandle.current().pid() + "." + file.getFileName());
    try {
      try (ZipOutputStream zip =
          new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(part)))) {
        zip.setLevel(Deflater.BEST_SPEED);
        zip.putNextEntry(new ZipEntry(LAUNCH));
        launch().store(zip, null);
        put(zip, "image", image);
        for (int index = 0; index < blocks.size(); index++) {
          put(zip, "before/" + index, blocks.get(index).before);
          put(zip, "after/" + index, blocks.get(index).after);
        }
      }
      Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(part);
    }
  }

  /** Throws for a file that is not a whole recording of this version. */
  public static Recording read(String file, Arena arena) {
    try (ZipInputStream zip =
        new ZipInputStream(new BufferedInputStream(new FileInputStream(file)))) {
      ZipEntry first = zip.getNextEntry();
      if (first == null || !first.getName().equals(LAUNCH)) {
        throw refusal(file, "is no recording");
      }
      Properties launch = new Properties();
      launch.load(new ByteArrayInputStream(zip.readNBytes(MAX_LAUNCH_BYTES)));
      if (!text(launch, "version").equals(VERSION)) {
        throw refusal(
            file,
            "has version "
                + text(launch, "version")
                + ", and this Gantry reads version "
                + VERSION);
      }
      Recording recording = read(launch, zip, arena);
      try (ZipFile _ = new ZipFile(file)) {
        return recording; // Its index is whole too.
      }
    } catch (FileNotFoundException absent) {
      throw new OffloadException(ErrorCode.HOST_IO, "cannot read " + absent.getMessage(), absent);
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException damage) {
      throw refusal(
          file,
          "is damaged ("
              + Objects.requireNonNullElse(damage.getMessage(), "it ends too soon")
              + ")");
    }
  }

  private static Recording read(Properties launch, ZipInputStream zip, Arena arena)
      throws IOException {
    MemorySegment image = take(zip, "image", numbers(launch, "image.bytes").get(0), arena);
    List<Block> blocks = new ArrayList<>();
    for (int index = 0; index < numbers(launch, "blocks").get(0); index++) {
      List<Long> place = numbers(launch, "block." + index);
      blocks.add(
          new Block(
              place.get(0),
              place.get(1),
              launch.getProperty("block." + index + ".symbol", ""),
              take(zip, "before/" + index, place.get(2), arena),
              take(zip, "after/" + index, place.get(2), arena)));
    }
    return new Recording(
        text(launch, "kernel"),
        numbers(launch, "arguments.version").get(0).intValue(),
        numbers(launch, "shape").subList(0, SHAPE_NUMBERS),
        numbers(launch, "trip.count").get(0),
        numbers(launch, "arguments"),
        image,
        blocks);
  }

  private Properties launch() {
    Properties launch = new Properties();
    launch.setProperty("version", VERSION);
    launch.setProperty("kernel", kernel);
    launch.setProperty("arguments.version", Integer.toString(argumentsVersion));
    launch.setProperty("arguments", joined(arguments));
    launch.setProperty("shape", joined(shape));
    launch.setProperty("trip.count", Long.toString(tripCount));
    launch.setProperty("image.bytes", Long.toString(image.byteSize()));
    launch.setProperty("blocks", Integer.toString(blocks.size()));
    for (int index = 0; index < blocks.size(); index++) {
      Block block = blocks.get(index);
      launch.setProperty(
          "block." + index, joined(List.of(block.address, block.base, block.sizeBytes())));
      if (!block.symbol.isEmpty()) {
        launch.setProperty("block." + index + ".symbol", block.symbol);
      }
    }
    return launch;
  }

  private static void put(ZipOutputStream zip, String name, MemorySegment content)
      throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    copy(content, zip);
  }

  /** Writes memory of any size. */
  public static void copy(MemorySegment content, OutputStream to) throws IOException {
    for (long done = 0; done < content.byteSize(); done += BUFFER_BYTES) {
      to.write(
          content
              .asSlice(done, Math.min(BUFFER_BYTES, content.byteSize() - done))
              .toArray(ValueLayout.JAVA_BYTE));
    }
  }

  /** Reading to an entry's end checks its sum. */
  private static MemorySegment take(ZipInputStream zip, String name, long sizeBytes, Arena arena)
      throws IOException {
    ZipEntry entry = zip.getNextEntry();
    if (entry == null || !entry.getName().equals(name)) {
      throw new EOFException("it lacks " + name);
    }
    MemorySegment content = arena.allocate(sizeBytes, Long.BYTES);
    long done = 0;
    for (byte[] part = zip.readNBytes(BUFFER_BYTES);
        part.length > 0;
        part = zip.readNBytes(BUFFER_BYTES)) {
      MemorySegment.copy(part, 0, content, ValueLayout.JAVA_BYTE, done, part.length);
      done += part.length;
    }
    if (done < sizeBytes) {
      throw new EOFException(name + " is too short");
    }
    return content;
  }

  private static String joined(List<Long> numbers) {
    return numbers.stream().map(String::valueOf).collect(Collectors.joining(" "));
  }

  private static List<Long> numbers(Properties launch, String key) throws IOException {
    return Stream.of(text(launch, key).split(" "))
        .filter(word -> !word.isEmpty())
        .map(Long::valueOf)
        .toList();
  }

  private static String text(Properties launch, String key) throws IOException {
    String value = launch.getProperty(key);
    if (value == null) {
      throw new EOFException("it lacks " + key);
    }
    return value;
  }

  private static OffloadException refusal(String file, String cause) {
    return new OffloadException(ErrorCode.INVALID_BINARY, file + " " + cause);
  }
}
