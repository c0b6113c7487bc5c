package dev.gantry.core.events;

/** The service that passes events on to the C library, for the tool that libomp has started. */
public interface NativeTools {
  /** Takes the address of the C function that is given each {@code struct tool_event}. */
  void connect(long deliver);

  /** Tells that tool that the program ends. It has to hear so sooner than the others. */
  void end();
}
