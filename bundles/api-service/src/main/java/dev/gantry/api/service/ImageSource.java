package dev.gantry.api.service;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.ImageFormats;
import dev.gantry.image.Images;
import dev.gantry.spi.DeviceImage;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A file of device code, which may have images for several chips.
 *
 * @param name what a failure calls it, or empty
 * @param bytes its content
 */
record ImageSource(String name, MemorySegment bytes) {
  static ImageSource of(Path file) {
    try {
      return new ImageSource(file.toString(), MemorySegment.ofArray(Files.readAllBytes(file)));
    } catch (IOException failure) {
      throw cannotRead(file, failure);
    }
  }

  static ImageSource of(@Nullable URL resource) {
    if (resource == null) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "the image's URL is null, as it is for a resource that does not exist");
    }
    try (InputStream content = resource.openStream()) {
      return new ImageSource(resource.toString(), MemorySegment.ofArray(content.readAllBytes()));
    } catch (IOException failure) {
      throw cannotRead(resource, failure);
    }
  }

  /** Passes on a checked copy of its images, in native memory. */
  <T> T read(ImageFormats formats, Function<List<DeviceImage>, T> use) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment copy = arena.allocate(bytes.byteSize(), Long.BYTES);
      BufferView.copy(copy, bytes);
      return use.apply(Images.readAll(copy, formats));
    } catch (OffloadException failure) {
      throw name.isEmpty() ? failure : failure.within(name);
    }
  }

  private static OffloadException cannotRead(Object source, IOException failure) {
    return new OffloadException(
        ErrorCode.HOST_IO,
        "cannot read " + source + ": " + failure.getClass().getSimpleName(),
        failure);
  }
}
