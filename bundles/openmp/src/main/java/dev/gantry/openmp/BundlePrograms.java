package dev.gantry.openmp;

import dev.gantry.core.tenant.Tenant;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.osgi.framework.Bundle;

/** In a container, the OpenMP libraries of each bundle are a program of their own. */
public interface BundlePrograms {
  /**
   * One bundle's libraries, with their mappings, their memory and their numbers for the devices.
   */
  interface Program {
    /** Takes a library, and those that it needs, by any address in it. */
    void own(long address);

    boolean owns(long address);

    /**
     * Runs an action during which this thread's constructs are the program's, as while it loads.
     */
    <T> T loading(Supplier<T> action);

    /** Begins a call in which a failed construct is no more than the call's failure. */
    void beginCall();

    /**
     * Ends it on the same thread, and throws if a construct of the program has failed meanwhile.
     */
    void endCall();

    /** Refuses further constructs, waits for those under way, and frees all that it has. */
    void end();

    /** Comes once its libraries are unloaded, whose addresses others may then get. */
    void forget();
  }

  /**
   * Begins a bundle's program.
   *
   * @param code gives, for an address in a library, the begin and end of that and of each that it
   *     needs
   */
  Program begin(Bundle bundle, Tenant tenant, LongFunction<long[]> code);
}
