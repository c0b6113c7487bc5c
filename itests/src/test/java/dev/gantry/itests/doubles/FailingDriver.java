package dev.gantry.itests.doubles;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.host.HostDriver;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Wraps the host driver so that its n-th call fails, and counts what it has given out. */
public final class FailingDriver {
  private static final Set<String> RELEASES = Set.of("free", "unpin", "close");
  private static final Set<String> NEVER_FAIL =
      Set.of("hashCode", "equals", "toString", "extension", "fault", "name", "parameters");

  public final Driver driver;
  private final int failingCall;
  private final boolean immediate;
  private final AtomicInteger calls = new AtomicInteger();
  private final Map<String, Integer> held = new ConcurrentHashMap<>();
  private final Map<Object, Object> originals = new ConcurrentHashMap<>();
  private volatile String failed;

  /**
   * @param immediate false hides every extension, so that all work goes through queues
   */
  public FailingDriver(int failingCall, boolean immediate) {
    this.failingCall = failingCall;
    this.immediate = immediate;
    driver =
        wrap(
            Driver.class,
            new HostDriver(Stand.context(), Settings.of(Map.of("gantry.host.devices", 1))));
  }

  /** Returns the call that was made to fail, or null if there were not that many. */
  public String failed() {
    return failed;
  }

  /** Returns how many objects of each kind have not been offered back. */
  public Map<String, Integer> held() {
    held.values().removeIf(count -> count == 0);
    return Map.copyOf(held);
  }

  private <T> T wrap(Class<T> type, Object original) {
    T proxy =
        type.cast(
            Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) ->
                    method.getName().equals("equals")
                        ? self == arguments[0]
                        : call(type, original, method, arguments)));
    originals.put(proxy, original);
    return proxy;
  }

  /** A release does its work and then fails, as nobody can be expected to try it again. */
  private Object call(Class<?> type, Object original, Method method, Object[] arguments)
      throws Throwable {
    String name = method.getName();
    boolean fails = !NEVER_FAIL.contains(name) && calls.incrementAndGet() == failingCall;
    boolean releases = RELEASES.contains(name);
    Object result = fails && !releases ? null : invoke(original, method, arguments);
    if (releases) {
      held.merge(name.equals("close") ? type.getSimpleName() : "memory", -1, Integer::sum);
    }
    if (fails) {
      failed = type.getSimpleName() + "." + name;
      throw new OffloadException(ErrorCode.BACKEND_FAILURE, "planned failure");
    }
    return switch (name) {
      case "allocate", "pin" -> count("memory", result);
      case "open", "load", "createQueue", "record" ->
          count(method.getReturnType().getSimpleName(), wrap(method.getReturnType(), result));
      case "extension" ->
          ((Optional<?>) result)
              .filter(_ -> immediate)
              .map(extension -> wrap((Class<?>) arguments[0], extension));
      default -> result;
    };
  }

  private Object invoke(Object original, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(
          original,
          arguments == null
              ? null
              : Stream.of(arguments)
                  .map(
                      each ->
                          each != null && Proxy.isProxyClass(each.getClass())
                              ? originals.get(each)
                              : each)
                  .toArray());
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
  }

  private Object count(String kind, Object result) {
    held.merge(kind, 1, Integer::sum);
    return result;
  }
}
