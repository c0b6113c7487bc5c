package dev.gantry.tool.trace;

import java.io.Closeable;
import java.io.IOException;

/** Where a timeline's records go. Each starts with a comma. */
interface Sink extends Closeable {
  String START = "{\"displayTimeUnit\":\"ns\",";
  String TAIL = "\n]}\n";

  /** The chunk has room for {@link #TAIL}. */
  void write(Chunk records) throws IOException;

  /** Returns the start of a timeline, up to its first record. */
  static String head(String otherData) {
    return START + otherData + "\"traceEvents\":[\n";
  }
}
