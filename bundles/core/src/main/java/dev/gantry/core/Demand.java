package dev.gantry.core;

/**
 * What the runtime tells a launcher that starts bundles only when they are needed. A container has
 * started them all.
 */
public interface Demand {
  /** The drivers for the LLVM triple that follows, or with none, all drivers. */
  String DRIVER = "driver:";

  /** The service that answers kernels' calls to the host, and its handlers. */
  String RPC = "rpc";

  /** What attaches tools. */
  String TOOLS = "tools";

  /** What shows the devices' memory to a program's AddressSanitizer. */
  String SANITIZER = "sanitizer";

  /** What starts workers. */
  String ISOLATION = "isolation";

  /** Returns once those bundles have started. The caller holds no lock of core's. */
  void need(String what);

  /** Returns once no bundle is being installed, which would leave a folder behind. */
  void programEnds();
}
