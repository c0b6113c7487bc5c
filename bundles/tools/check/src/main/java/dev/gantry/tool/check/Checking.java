package dev.gantry.tool.check;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.ProgramLibrary;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import dev.gantry.tool.check.Ranges.Range;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Offers the checkers while a setting asks for them, and AddressSanitizer its bounds. */
@Component(immediate = true)
public final class Checking {
  static final String NAME = "check";

  /** A framework property that only a native program has. */
  private static final String PROGRAM_CALL = "dev.gantry.program.call";

  /** What every sanitizer's runtime defines. Its hooks in an image need the program's process. */
  private static final String SANITIZER = "__sanitizer_set_report_path";

  private final BundleContext context;
  private final Reports reports;
  private final List<ServiceRegistration<Tool>> offers = new ArrayList<>();

  /** Workers come with the program's start or not at all, and so does the second level. */
  private boolean isFirstLook = true;

  @Activate
  public Checking(BundleContext context, @Reference Reports reports) {
    this.context = context;
    this.reports = reports;
    if (isDefined(SanitizerBounds.REPORT)) {
      ProgramLibrary sanitizer = ProgramLibrary.defining(SanitizerBounds.REPORT).orElseThrow();
      context.registerService(Tool.class, new SanitizerBounds(sanitizer), null);
    }
  }

  @Reference(updated = "follow")
  synchronized void follow(Settings settings) {
    try {
      if (!settings.flag("GANTRY_CHECK", false)) {
        stop();
      } else if (offers.isEmpty()) {
        start(settings);
      }
    } catch (OffloadException badSetting) {
      reports.print(NAME, badSetting.getMessage());
    }
    isFirstLook = false;
  }

  @Deactivate
  synchronized void stop() {
    offers.forEach(ServiceRegistration::unregister);
    offers.clear();
  }

  private void start(Settings settings) {
    boolean findsWaste = settings.flag("GANTRY_CHECK_WASTE", true);
    Findings findings = new Findings(reports);
    findings.configure(settings);
    AccessCheck accesses = isFirstLook ? startWorkers(settings, findings) : null;
    Predicate<ToolDevice> isExact = device -> accesses != null && accesses.checks(device);
    // They finish in this order, so the report comes last.
    if (accesses != null) {
      offer(accesses);
    }
    offer(new ContentCheck(findings, isExact));
    if (!isDefined(SanitizerBounds.REPORT)) {
      offer(new BoundsCheck(findings, isExact));
    }
    if (findsWaste) {
      offer(new WasteCheck(findings));
    }
    offer(findings);
  }

  private void offer(Tool tool) {
    offers.add(context.registerService(Tool.class, tool, null));
  }

  private @Nullable AccessCheck startWorkers(Settings settings, Findings findings) {
    String programCall = context.getProperty(PROGRAM_CALL);
    if (programCall == null) {
      return null;
    }
    WorkerDriver driver;
    try {
      if (isDefined(SANITIZER)) {
        throw new OffloadException(ErrorCode.UNSUPPORTED, "the program has a sanitizer");
      }
      driver = new WorkerDriver(settings, Long.parseLong(programCall), reports.rank());
    } catch (OffloadException failure) {
      reports.print(
          NAME,
          "warning: unmapped pointers and single accesses go unchecked, as "
              + failure.getMessage());
      return null;
    }
    Blocks blocks = new Blocks();
    Origins origins = new Origins();
    AccessCheck accesses = new AccessCheck(findings, blocks, origins);
    CodeLines lines = new CodeLines(driver);
    CrashReports crashes = new CrashReports(findings, blocks, lines);
    driver.whenLost = crashes::ofWorker;
    AccessReports explanations = new AccessReports(findings, blocks, origins, lines, driver);
    Function<Question, Range> answerer =
        question -> {
          switch (question.kind()) {
            case HOST_CRASHES -> crashes.ofProgram(question);
            case DEVICE_CRASHES -> crashes.ofKernel(question);
            default -> {
              // A library that is loaded late may have the only hooks.
              return accesses.isOn() ? explanations.explain(question) : Range.ALL;
            }
          }
          return new Range(0, 0);
        };
    Thread.ofPlatform()
        .name("gantry-check")
        .daemon()
        .start(() -> Question.answerAll(answerer, failure -> findings.error(failure.toString())));
    context.registerService(
        Driver.class,
        driver,
        FrameworkUtil.asDictionary(Map.of(Driver.NAME, NAME, Driver.TARGETS, "x86_64")));
    return accesses;
  }

  private static boolean isDefined(String symbol) {
    try (Arena arena = Arena.ofConfined()) {
      return NativeFunction.libc("dlsym").call(0, arena.allocateFrom(symbol).address()) != 0;
    }
  }
}
