package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.spi.Settings;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.felix.hc.api.HealthCheck;
import org.apache.felix.hc.api.Result;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.cm.ConfigurationAdmin;

/** What an operator does: configures, types commands, and waits for effects. */
public abstract class ContainerTestBase extends ApiTestBase implements NeedsContainer {
  /** Returns once the runtime has taken the configuration. Tools follow it a moment later. */
  protected void configure(Map<String, ?> values) throws Exception {
    Object before = context.getServiceReference(Settings.class).getProperty("revision");
    service(context.getBundle(), ConfigurationAdmin.class)
        .getConfiguration("dev.gantry", "?")
        .update(FrameworkUtil.asDictionary(values));
    await(
        () ->
            !Objects.equals(
                before, context.getServiceReference(Settings.class).getProperty("revision")));
  }

  /** Runs a line in Gogo, whose API is not on the tests' class path. */
  protected String shell(String line) throws Exception {
    Class<?> processor =
        bundle("org.apache.felix.gogo.runtime")
            .loadClass("org.apache.felix.service.command.CommandProcessor");
    Method create =
        processor.getMethod(
            "createSession", InputStream.class, OutputStream.class, OutputStream.class);
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    try (AutoCloseable session =
        (AutoCloseable)
            create.invoke(
                service(context.getBundle(), processor),
                InputStream.nullInputStream(),
                printed,
                OutputStream.nullOutputStream())) {
      create.getReturnType().getMethod("execute", CharSequence.class).invoke(session, line);
      return printed.toString(StandardCharsets.UTF_8).strip();
    } catch (InvocationTargetException failure) {
      return "failed: " + failure.getCause().getMessage();
    }
  }

  protected Result health() {
    return service(context.getBundle(), HealthCheck.class).execute();
  }

  protected static void assertFinds(String pattern, String text) {
    assertTrue(
        Pattern.compile(pattern, Pattern.MULTILINE).matcher(text).find(),
        pattern + " is not in:\n" + text);
  }

  protected static void await(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; tries < 1500 && !condition.call(); tries++) {
      Thread.sleep(20);
    }
    assertTrue(condition.call());
  }
}
