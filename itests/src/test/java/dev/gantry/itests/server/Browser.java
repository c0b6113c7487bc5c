package dev.gantry.itests.server;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.itests.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/**
 * Headless Chromium, driven by WebDriver through curl, since it is in another network than the
 * tests.
 */
final class Browser implements AutoCloseable {
  private static final String DRIVER = "http://127.0.0.1:9515";
  private static final String CAPABILITIES =
      """
      {capabilities: {alwaysMatch: {"goog:chromeOptions": {args: ["--headless", "--no-sandbox", "--disable-gpu",
        "--no-proxy-server", "--disable-dev-shm-usage", "--window-size=1280,1100"]}}}}
      """;

  private final Path folder;
  private final List<String> network;
  private final Process driver;
  private final String session;

  Browser(Path folder, List<String> network) throws IOException {
    this.folder = folder;
    this.network = network;
    driver =
        new ProcessBuilder(
                Stream.concat(
                        network.stream(),
                        Stream.of("env", "HOME=" + folder, "chromedriver", "--port=9515"))
                    .toList())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("chromedriver.txt").toFile())
            .start();
    session = "/session/" + send("POST", "/session", CAPABILITIES, "", ".value.sessionId");
  }

  void open(String address) {
    send("POST", session + "/url", "{url: $text}", address, ".value");
  }

  String evaluate(String expression) {
    return send(
        "POST",
        session + "/execute/sync",
        "{script: $text, args: []}",
        "return " + expression,
        ".value");
  }

  void await(String condition) throws InterruptedException {
    for (int tries = 0; tries < 120 && !evaluate(condition).equals("true"); tries++) {
      Thread.sleep(500);
    }
    assertEquals("true", evaluate(condition), () -> evaluate("document.body.innerText"));
  }

  void saveScreenshot(Path file) throws IOException {
    Files.write(
        file, Base64.getDecoder().decode(send("GET", session + "/screenshot", "{}", "", ".value")));
  }

  @Override
  public void close() {
    send("DELETE", session, "{}", "", ".value");
    driver.descendants().forEach(ProcessHandle::destroyForcibly);
    driver.destroyForcibly().onExit().join();
  }

  /** jq makes the request from a template and a text, and picks from the answer. */
  private String send(String method, String path, String template, String text, String pick) {
    String script =
        "jq -n --arg text \"$3\" \"$2\" | curl -s --noproxy '*' --retry 30 --retry-connrefused --retry-delay 1 -X \"$0\" --json @- \"$1\" | jq -r \"$4\"";
    return Outcome.of(
            folder, network, "sh", "-c", script, method, DRIVER + path, template, text, pick)
        .succeeded()
        .out()
        .strip();
  }
}
