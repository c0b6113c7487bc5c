package dev.gantry.core.program;

import dev.gantry.core.observe.Meter;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Launch;
import org.jspecify.annotations.Nullable;

/** A command that runs a kernel. */
public interface KernelLaunch extends Command {
  LoadedKernel kernel();

  /** Returns the name of the tenant whose launch it is, or nothing. */
  String owner();

  /** Returns a command's kernel if its image calls the host, and otherwise null. */
  static @Nullable LoadedKernel callerIn(Command command) {
    return command instanceof KernelLaunch launch && launch.kernel().rpc() != null
        ? launch.kernel()
        : null;
  }

  /** Returns a launch that is read each time that it is submitted. */
  static KernelLaunch of(LoadedKernel kernel, Launch launch) {
    return new KernelLaunch() {
      @Override
      public LoadedKernel kernel() {
        return kernel;
      }

      @Override
      public String owner() {
        return Meter.Owned.ownerOf(launch);
      }

      @Override
      public void submitTo(Commands commands) {
        commands.launch(kernel.current(), launch);
      }
    };
  }
}
