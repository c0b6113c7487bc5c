package dev.gantry.lending.wire;

/**
 * The numbers in messages. A message starts with four ints: its kind, its sender's rank, its
 * subject and its size. That much, and the greetings up to the version, never change.
 */
public final class Protocol {
  /** Raise it with any change to what follows. */
  static final int REVISION = 2;

  public static final int HEADER_BYTES = 16;
  public static final int MAX_MESSAGE_BYTES = 256 * 1024;

  /** A larger copy travels apart from its command, in chunks. */
  public static final int MAX_INLINE_BYTES = 32 * 1024;

  public static final int CHUNK_BYTES = 4 << 20;

  /** Each has a tag, of which MPI promises 32767. */
  public static final int MAX_CHANNELS = 16_000;

  public static final int NO_CHANNEL = -1;

  /** In place of a device: the server's own memory, which holds images. */
  public static final int OWN_MEMORY = -1;

  // The kinds of message. Rank 0 calls, each other rank answers, and rank 0 tells who the program
  // is.
  static final int CALL = 0x476E7401;
  static final int ANSWER = CALL + 1;
  static final int ROSTER = CALL + 2;

  /** A server's host name and devices. */
  public static final int OFFER = 1;

  /**
   * For a channel: its device, the size of the posted copies, those, a ticket, and commands. One
   * server sends it to another as the other half of a copy between their devices.
   */
  public static final int WORK = 2;

  /** The answer to work, with what it has read. */
  public static final int DONE = 3;

  /** The other answer: a code, a message, and whether the device is lost. */
  public static final int FAILED = 4;

  public static final int CLOSE_CHANNEL = 5;

  /** Chunks are about to move, for which MPI needs both sides awake. */
  public static final int STREAMING = 6;

  /** For a mirror: a port, its parts and its flag. */
  public static final int PORT = 7;

  /** For a mirror: an offset and an int. */
  public static final int WORD = 8;

  /** What kernels have written to the server's stdout. */
  public static final int OUTPUT = 9;

  /** Each of these is echoed. */
  public static final int PING = 10;

  public static final int GOODBYE = 11;

  /** The last message, once every server has echoed the goodbye. */
  public static final int DISMISS = 12;

  /** An idle program sends this every second, as mpiexec may miss its end. */
  public static final int ALIVE = 13;

  // The commands of a queue.
  public static final int WRITE = 1;
  public static final int READ = 2;
  public static final int WRITE_CHUNKS = 3;
  public static final int READ_CHUNKS = 4;
  public static final int COPY = 5;
  public static final int PULL = 6;
  public static final int PUSH = 7;
  public static final int FILL = 8;
  public static final int LAUNCH = 9;
  public static final int STAMP = 10;
  public static final int WAIT = 11;

  // Only for a worker: copies whose host side is shared memory.
  public static final int WRITE_SHARED = 12;
  public static final int READ_SHARED = 13;

  // Requests, each of which is all of its work.
  public static final int OPEN = 20;
  public static final int CLOSE = 21;
  public static final int ALLOCATE = 22;
  public static final int FREE = 23;
  public static final int ACCEPTS = 24;
  public static final int LOAD = 25;
  public static final int KERNEL = 26;
  public static final int PREFERRED_THREADS = 27;
  public static final int GLOBAL = 28;
  public static final int CONSTRUCT = 29;
  public static final int DESTRUCT = 30;
  public static final int UNLOAD = 31;
  public static final int MIRROR = 32;
  public static final int END_MIRROR = 33;
  public static final int CLOCK = 34;

  // Only for a worker: a block of shared memory comes or goes, and whether a peer can be reached.
  public static final int SHARE = 35;
  public static final int UNSHARE = 36;
  public static final int CONNECT = 37;

  private Protocol() {}

  public static int chunkTag(int channel) {
    return channel + 1;
  }
}
