package dev.gantry.launcher;

import dev.gantry.core.Demand;
import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says when each bundle of the class path starts. Each costs milliseconds, so ours wait until
 * something asks for what they offer; see {@link Demand}.
 */
final class StartPlan {
  /** Stands for every demand. */
  static final String EVERYTHING = "";

  static final String API = "api";

  /** Maps a prefix of a jar's name to the demand that starts that jar. */
  private static final Map<String, String> ON_DEMAND =
      Map.of(
          "gantry-driver-amdgpu-",
          Demand.DRIVER + "amdgcn",
          "gantry-driver-cuda-",
          Demand.DRIVER + "nvptx64",
          "gantry-driver-levelzero-",
          Demand.DRIVER + "spirv64",
          "gantry-rpc-",
          Demand.RPC,
          "gantry-handler-",
          Demand.RPC,
          "gantry-ompt-",
          Demand.TOOLS,
          "gantry-api-",
          API,
          "gantry-plugins-",
          "plugins");

  private final List<File> first = new ArrayList<>();
  private final Map<File, String> later = new LinkedHashMap<>();
  private boolean needsEverything;

  StartPlan(List<File> jars) {
    for (File jar : jars) {
      String name = jar.getName();
      if (!isIdle(name)) {
        String demand = demandFor(name);
        if (demand == null) {
          first.add(jar);
        } else {
          later.put(jar, demand);
        }
        needsEverything |= name.startsWith("gantry-tool-") || !isOursOrForComponents(name);
      }
    }
  }

  List<File> first() {
    return first;
  }

  /** Tells whether one of the first may use any other, or the JDK's packages. */
  boolean needsEverything() {
    return needsEverything;
  }

  /** Returns the jars that a demand is for, each only once. */
  List<File> take(String demand) {
    List<File> taken = new ArrayList<>();
    for (Map.Entry<File, String> waiting : later.entrySet()) {
      if (demand.startsWith(waiting.getValue()) || waiting.getValue().startsWith(demand)) {
        taken.add(waiting.getKey());
      }
    }
    later.keySet().removeAll(taken);
    return taken;
  }

  /** These do nothing unless a variable asks for them. */
  private static boolean isIdle(String name) {
    if (name.startsWith("gantry-tool-trace-")) {
      return !isSet("LIBOMPTARGET_PROFILE")
          && !String.valueOf(System.getenv("GANTRY_JVM_OPTIONS")).contains("FlightRecord");
    }
    if (name.startsWith("gantry-driver-remote-")) {
      return !wantsRemoteDriver();
    }
    return name.startsWith("gantry-tool-check-") && !isSet("GANTRY_CHECK");
  }

  private static boolean wantsRemoteDriver() {
    return isSet("GANTRY_REMOTE") || isSet("GANTRY_RANK_PROCESS");
  }

  private static boolean isSet(String variable) {
    return System.getenv(variable) != null;
  }

  private static boolean isOursOrForComponents(String name) {
    return name.startsWith("gantry-")
        || name.startsWith("org.osgi.")
        || name.startsWith("org.apache.felix.scr-");
  }

  private static @Nullable String demandFor(String name) {
    if (name.startsWith("gantry-mpi-")) {
      return wantsRemoteDriver() ? null : Demand.RPC;
    }
    for (Map.Entry<String, String> entry : ON_DEMAND.entrySet()) {
      if (name.startsWith(entry.getKey())) {
        return entry.getValue();
      }
    }
    return null;
  }
}
