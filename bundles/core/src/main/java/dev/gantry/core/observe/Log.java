package dev.gantry.core.observe;

import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The runtime's messages. Each is one write, so threads never interleave. Errors and warnings
 * always reach stderr; optional messages go to the log file instead, if there is one. Ask {@link
 * #shows} before building an optional message.
 */
public final class Log {
  private static final OutputStream STDERR = new FileOutputStream(FileDescriptor.err);

  /** How grave a message is. */
  public enum Level {
    ERROR,
    WARNING,
    INFO
  }

  private volatile int debugBrief;
  private volatile int debugDetailed;
  private volatile @Nullable LogFile file;
  private volatile @Nullable BiConsumer<Level, String> service;
  private volatile int shown;

  /** A bad logging setting is reported and costs only the logging that it asked for. */
  public void configure(Settings settings) {
    close();
    DebugFilter filter = DebugFilter.read(settings);
    debugBrief = filter.brief();
    debugDetailed = filter.detailed();
    shown = debugBrief;
    if (!filter.unknown().isEmpty()) {
      warning(filter.complaint());
    }
    try {
      setInfoFlags((int) settings.number("LIBOMPTARGET_INFO", 0, -1, 0xFFFFFFFFL));
      file = LogFile.open(settings);
    } catch (OffloadException badSetting) {
      warning(badSetting.getMessage());
    }
  }

  public void close() {
    LogFile old = file;
    file = null;
    if (old != null) {
      old.close();
    }
  }

  /**
   * Gives a container's log what would go to stderr. An error may end the process, so it goes to
   * both.
   */
  public void redirect(@Nullable BiConsumer<Level, String> receiver) {
    service = receiver;
  }

  public static String hex(long address) {
    return "0x" + Long.toHexString(address);
  }

  /** Replaces the flags of LIBOMPTARGET_INFO. */
  public void setInfoFlags(int flags) {
    shown = debugBrief | (flags & Topic.INFO_BITS);
  }

  public boolean showsAnything() {
    return shown != 0;
  }

  public boolean shows(Topic topic) {
    return (shown & topic.bit) != 0;
  }

  /** Tells whether the topic is at level 2 or more. */
  public boolean showsDetail(Topic topic) {
    return (debugDetailed & topic.bit) != 0;
  }

  public void trace(Topic topic, String message) {
    byte[] line = line(topic.label, message);
    LogFile destination = file;
    if (destination == null || !destination.append(line)) {
      write(Level.INFO, line);
    }
  }

  /** Writes what the program asked for by a call. */
  public void report(String message) {
    announce(Level.INFO, line("info", message));
  }

  /** Writes one line for a tool. */
  public void forTool(String toolName, String message) {
    announce(Level.INFO, line(oneLine(toolName), oneLine(message)));
  }

  public void warning(String message) {
    announce(Level.WARNING, line("warning", message));
  }

  void error(String message) {
    announce(Level.ERROR, line("error", message));
  }

  public void error(OffloadException failure) {
    error(failure.getMessage() + " [OL_ERRC_" + failure.code() + "]");
    if (shows(Topic.ERROR)) {
      StringWriter stack = new StringWriter();
      failure.printStackTrace(new PrintWriter(stack));
      trace(Topic.ERROR, stack.toString().stripTrailing());
    }
  }

  private void write(Level level, byte[] line) {
    BiConsumer<Level, String> receiver = service;
    if (receiver != null) {
      receiver.accept(level, new String(line, 0, line.length - 1, StandardCharsets.UTF_8));
    }
    if (receiver == null || level == Level.ERROR) {
      writeToStderr(line);
    }
  }

  private void announce(Level level, byte[] line) {
    write(level, line);
    LogFile destination = file;
    if (destination != null) {
      destination.append(line);
    }
  }

  /** Names come from programs, so none may carry a terminal's control codes. */
  private static byte[] line(String kind, String message) {
    StringBuilder line = new StringBuilder("gantry: ").append(kind).append(": ");
    for (int at = 0; at < message.length(); at++) {
      char next = message.charAt(at);
      line.append(Character.isISOControl(next) && next != '\n' && next != '\t' ? '?' : next);
    }
    return line.append('\n').toString().getBytes(StandardCharsets.UTF_8);
  }

  /** Replaces control characters, line breaks included. */
  public static String oneLine(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }

  private static synchronized void writeToStderr(byte[] line) {
    try {
      STDERR.write(line);
    } catch (IOException closed) {
      // There is nowhere left to report it.
    }
  }
}
