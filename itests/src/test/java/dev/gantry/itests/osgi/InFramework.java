package dev.gantry.itests.osgi;

import static org.ops4j.pax.exam.CoreOptions.bundle;
import static org.ops4j.pax.exam.CoreOptions.systemPackage;

import dev.gantry.itests.Checkout;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.ops4j.pax.exam.ExamSystem;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.TestAddress;
import org.ops4j.pax.exam.TestContainer;
import org.ops4j.pax.exam.TestProbeBuilder;
import org.ops4j.pax.exam.spi.PaxExamRuntime;
import org.osgi.framework.Constants;

/**
 * Runs each test method through Pax Exam, inside a fresh Felix or Equinox, whichever is on the
 * class path, in which every bundle of the installation has its own class loader. Pax Exam has no
 * extension of its own for JUnit 5.
 */
public final class InFramework implements InvocationInterceptor {
  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> test,
      ExtensionContext context)
      throws Throwable {
    invocation.skip();
    ExamSystem system = PaxExamRuntime.createTestSystem(options(test.getTargetClass()));
    TestProbeBuilder probe = system.createProbe();
    TestAddress address = probe.addTest(test.getTargetClass(), test.getExecutable().getName());
    TestContainer container = PaxExamRuntime.createContainer(system).start();
    try {
      container.installProbe(probe.build().getStream());
      container.call(address);
    } catch (RuntimeException wrapped) {
      Throwable cause = wrapped;
      while (cause.getCause() != null && !(cause instanceof AssertionError)) {
        cause = cause.getCause();
      }
      throw cause;
    } finally {
      container.stop();
      system.clear();
    }
  }

  private static Option[] options(Class<?> test) throws IOException {
    boolean withGpus = NeedsGpuDrivers.class.isAssignableFrom(test);
    List<Option> options =
        new ArrayList<>(
            List.of(
                org.ops4j.pax.exam.CoreOptions.frameworkProperty(Constants.FRAMEWORK_BSNVERSION)
                    .value(Constants.FRAMEWORK_BSNVERSION_MULTIPLE),
                systemPackage("org.junit.jupiter.api"),
                systemPackage("org.junit.jupiter.api.function")));
    try (Stream<Path> jars = Files.list(Checkout.INSTALLATION.resolve("bundles"))) {
      jars.filter(
              jar ->
                  withGpus || !jar.getFileName().toString().matches("gantry-driver-(?!host|kit).*"))
          .sorted()
          .forEach(jar -> options.add(bundle(jar.toUri().toString())));
    }
    if (NeedsContainer.class.isAssignableFrom(test)) {
      for (String folder :
          List.of("itests/target/container-bundles", "features/target/repository")) {
        try (Stream<Path> jars = Files.walk(Checkout.ROOT.resolve(folder))) {
          jars.filter(jar -> isForContainer(jar, test))
              .sorted()
              .forEach(jar -> options.add(bundle(jar.toUri().toString())));
        }
      }
    }
    return options.toArray(new Option[0]);
  }

  /**
   * Equinox has a Log Service of its own. Felix's never lets go of a bundle, which would spoil the
   * soak.
   */
  private static boolean isForContainer(Path jar, Class<?> test) {
    String name = jar.getFileName().toString();
    return jar.getParent().endsWith("container-bundles")
        ? !name.contains("felix.log")
            || (test != Soak.class
                && InFramework.class.getResource("/org/eclipse/osgi/launch/Equinox.class") == null)
        : name.matches(
            "(gantry-container|gantry-console|prometheus|jsr305|javax.servlet|.*healthcheck.api).*jar");
  }
}
