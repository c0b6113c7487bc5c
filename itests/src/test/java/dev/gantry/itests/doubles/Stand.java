package dev.gantry.itests.doubles;

import java.lang.reflect.Proxy;
import java.util.Map;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/** Stands in for an interface of the framework's, where a test runs without one. */
public final class Stand {
  private Stand() {}

  /** Returns an object whose methods give these answers by their names, and otherwise null. */
  public static <T> T in(Class<T> type, Map<String, ?> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            Stand.class.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "hashCode" -> System.identityHashCode(self);
                  case "equals" -> self == arguments[0];
                  default -> answers.get(method.getName());
                }));
  }

  public static BundleContext context() {
    return in(
        BundleContext.class,
        Map.of(
            "getBundle",
            in(
                Bundle.class,
                Map.of(
                    "getVersion",
                    new org.osgi.framework.Version(System.getProperty("gantry.version"))))));
  }
}
