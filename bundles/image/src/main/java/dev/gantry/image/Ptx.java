package dev.gantry.image;

import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;

/** NVIDIA's portable assembly, which is text. */
final class Ptx {
  static final String TRIPLE = "nvptx64";

  /** Its header has to come within this much, comments included. */
  private static final int HEADER_BYTES = 64 << 10;

  private static final int MAX_BYTES = 1 << 30;
  private static final Pattern TARGET =
      Pattern.compile("^\\s{0,80}\\.target\\s++(sm_\\w++)", Pattern.MULTILINE);

  /** A kernel, or a variable in global or constant memory, up to its name. */
  private static final Pattern DEFINITION =
      Pattern.compile(
          "(?<![\\w.])\\.(?:entry|(?:global|const)(?:\\s++(?:\\.[\\w.()]++|\\d++)){1,8})\\s++([\\w$]++)");

  private final Bytes bytes;

  Ptx(Bytes bytes) {
    this.bytes = bytes;
  }

  static boolean matches(Bytes bytes) {
    String header = new Ptx(bytes).text(HEADER_BYTES);
    return header.contains(".version")
        && header.lastIndexOf('\0', header.indexOf(".version")) < 0
        && TARGET.matcher(header).find();
  }

  String chip() {
    return TARGET.matcher(text(HEADER_BYTES)).results().findFirst().orElseThrow().group(1);
  }

  List<String> symbols() {
    if (bytes.size() > MAX_BYTES) {
      throw Bytes.corrupt(
          "it has " + bytes.size() + " bytes of PTX, and the limit is " + MAX_BYTES);
    }
    return DEFINITION.matcher(text(MAX_BYTES)).results().map(found -> found.group(1)).toList();
  }

  private String text(int limitBytes) {
    return new String(
        bytes
            .memory()
            .asSlice(0, Math.min(limitBytes, bytes.size()))
            .toArray(ValueLayout.JAVA_BYTE),
        StandardCharsets.ISO_8859_1);
  }
}
