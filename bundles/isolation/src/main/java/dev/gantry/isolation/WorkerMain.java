package dev.gantry.isolation;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;

/**
 * A worker's program: starts Felix with the bundles of its folder, and runs {@link WorkerServer}.
 * It is loaded from the class path, where it sees nothing else of Gantry's.
 */
public final class WorkerMain {
  /** Among the arguments, the jars before this are installed, and those after it started. */
  static final String THEN_START = "--start";

  /** The file in which a worker leaves the reason why it could not start. */
  static final String FAILURE = "failure";

  static final String FOLDER = "dev.gantry.worker.folder";
  static final String SERVER = "dev.gantry.isolation.WorkerServer";

  private static final long KERNEL_STACK_BYTES = 8 << 20;
  private static final int SET_PARENT_DEATH_SIGNAL = 1;
  private static final int SIGKILL = 9;

  private WorkerMain() {}

  /** Takes the container's process id, the folder, and the jars. */
  public static void main(String[] arguments) throws Throwable {
    Path folder = Path.of(arguments[1]);
    // The wish lasts as long as the thread that has made it, which therefore never ends.
    call("prctl", SET_PARENT_DEATH_SIGNAL, SIGKILL);
    if ((int) call("getppid", 0, 0) != Integer.parseInt(arguments[0])) {
      return;
    }
    call("setsid", 0, 0); // The terminal's Ctrl-C is for the container alone.
    Thread.ofPlatform()
        .name("gantry-serve")
        .stackSize(KERNEL_STACK_BYTES)
        .start(() -> serve(folder, List.of(arguments).subList(2, arguments.length)))
        .join();
  }

  private static void serve(Path folder, List<String> jars) {
    try {
      BundleContext context = startFramework(folder);
      Map<String, Bundle> installed = new HashMap<>();
      for (String jar : jars.subList(0, jars.indexOf(THEN_START))) {
        installed.put(
            jar,
            context.installBundle(
                "reference:file:" + folder.resolve(jar).toUri().getRawPath().replace("+", "%2B")));
      }
      for (String jar : jars.subList(jars.indexOf(THEN_START) + 1, jars.size())) {
        Objects.requireNonNull(installed.get(jar)).start(Bundle.START_TRANSIENT);
      }
      for (ServiceReference<Runnable> server :
          context.getServiceReferences(Runnable.class, "(component.name=" + SERVER + ")")) {
        context.getService(server).run();
      }
      throw new IllegalStateException("its server has not started");
    } catch (Exception | LinkageError failure) {
      try {
        Files.writeString(
            folder.resolve(FAILURE),
            Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
      } catch (IOException folderIsGone) {
        System.err.println("gantry: error: a worker has failed: " + failure);
      }
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static BundleContext startFramework(Path folder) throws BundleException {
    Framework framework =
        ServiceLoader.load(FrameworkFactory.class)
            .findFirst()
            .orElseThrow()
            .newFramework(
                Map.of(
                    FOLDER,
                    folder.toString(),
                    Constants.FRAMEWORK_STORAGE,
                    folder.resolve("storage").toString(),
                    Constants.FRAMEWORK_BSNVERSION,
                    Constants.FRAMEWORK_BSNVERSION_MULTIPLE,
                    "felix.cache.locking",
                    "false",
                    "felix.service.urlhandlers",
                    "false",
                    "felix.resolver.parallelism",
                    "1",
                    "felix.log.level",
                    "0",
                    "felix.cm.pm",
                    "memory",
                    "ds.log.enabled",
                    "false"));
    framework.start();
    return framework.getBundleContext();
  }

  /** It has the signature that the bundles use, so that one stub serves both. */
  private static long call(String function, long first, long second) throws Throwable {
    ValueLayout word = ValueLayout.JAVA_LONG;
    Linker linker = Linker.nativeLinker();
    return (long)
        linker
            .downcallHandle(FunctionDescriptor.of(word, word, word, word, word, word, word))
            .invokeExact(
                linker.defaultLookup().findOrThrow(function), first, second, 0L, 0L, 0L, 0L);
  }
}
