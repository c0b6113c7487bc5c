package dev.gantry.kernels;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes the loops around a kernel's step, and the table in which the host driver finds them. */
final class GroupLoops {
  private static final String ANY_PROCESSOR = "\"target-cpu\"=\"x86-64\"";
  private static final List<String> LEVELS = List.of("x86-64", "x86-64-v3", "x86-64-v4");

  /**
   * Runs each thread of a group once. It returns place -1 if they stop at different ones. The mask
   * tells the optimiser that an index cannot overflow.
   */
  private static final String SWEEP =
      """
      start:
        %width = extractelement {position} %gantry.position, i32 9
        %height = extractelement {position} %gantry.position, i32 10
        %depth = extractelement {position} %gantry.position, i32 11
        %wide.width = zext i32 %width to i64
        br label %row
      row:
        %y = phi i32 [ 0, %start ], [ %next.y, %row.end ]
        %z = phi i32 [ 0, %start ], [ %next.z, %row.end ]
        %first = phi i64 [ 0, %start ], [ %next.first, %row.end ]
        %any.before = phi i32 [ 0, %start ], [ %any, %row.end ]
        %all.before = phi i32 [ -1, %start ], [ %all, %row.end ]
        %at.z = insertelement {position} %gantry.position, i32 %z, i32 8
        %at.y = insertelement {position} %at.z, i32 %y, i32 7
        br label %span
      span:
        %from.x = phi i32 [ 0, %row ], [ %end.x, %span.end ]
        %any.in.row = phi i32 [ %any.before, %row ], [ %any, %span.end ]
        %all.in.row = phi i32 [ %all.before, %row ], [ %all, %span.end ]
        %small.x = and i32 %from.x, 1023
        %steady = insertelement {position} %at.y, i32 %small.x, i32 6
        %others = call i32 {span}({parameters}i32 %gantry.from, {position} %steady, \
      {position} %steady, ptr null, ptr null, ptr %gantry.shared, i64 0, {result} %gantry.kept){call}
        %last.x = add nuw nsw i32 %small.x, %others
        %end.x = add nuw nsw i32 %last.x, 1
        %wide.from = zext nneg i32 %small.x to i64
        %wide.end = zext nneg i32 %end.x to i64
        br label %thread
      thread:
        %x = phi i64 [ %wide.from, %span ], [ %next.x, %thread ]
        %any.so.far = phi i32 [ %any.in.row, %span ], [ %any, %thread ]
        %all.so.far = phi i32 [ %all.in.row, %span ], [ %all, %thread ]
        %narrow.x = trunc nuw nsw i64 %x to i32
        %at = insertelement {position} %at.y, i32 %narrow.x, i32 6
        %number = add nuw nsw i64 %first, %x
        %result = call {result} {step}({parameters}i32 %gantry.from, {position} %at, {position} %steady, \
      ptr %gantry.published, ptr %gantry.state, ptr %gantry.shared, i64 %number, \
      {result} %gantry.kept){call}
        %place = extractvalue {result} %result, 0
        %any = or i32 %any.so.far, %place
        %all = and i32 %all.so.far, %place
        %next.x = add nuw nsw i64 %x, 1
        %more.threads = icmp ne i64 %next.x, %wide.end
        br i1 %more.threads, label %thread, label %span.end
      span.end:
        %more.spans = icmp ult i32 %end.x, %width
        br i1 %more.spans, label %span, label %row.end
      row.end:
        %next.first = add nuw nsw i64 %first, %wide.width
        %y.after = add nuw nsw i32 %y, 1
        %more.rows = icmp ult i32 %y.after, %height
        %next.y = select i1 %more.rows, i32 %y.after, i32 0
        %z.after = add nuw nsw i32 %z, 1
        %next.z = select i1 %more.rows, i32 %z, i32 %z.after
        %more.planes = icmp ult i32 %next.z, %depth
        br i1 %more.planes, label %row, label %end
      end:
        %together = icmp eq i32 %any, %all
        %common = select i1 %together, i32 %any, i32 -1
        %answer = insertvalue {result} %result, i32 %common, 0
        ret {result} %answer
      """;

  /**
   * Runs the groups along axis 0 from the position's up to an end. It returns 0 if all went well.
   */
  private static final String GROUPS =
      """
      gantry.start:
        %gantry.result = alloca {result}
        {arguments}
        %gantry.read = load {position}, ptr %gantry.published, align 4
        %gantry.first = and {position} %gantry.read, \
      <i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 0, i32 0, i32 0, i32 2047, i32 2047, i32 2047>
        %gantry.first.group = extractelement {position} %gantry.first, i32 0
        {publish}
        br label %gantry.group
      gantry.group:
        %gantry.x = phi i32 [ %gantry.first.group, %gantry.start ], [ %gantry.next.x, %gantry.done ]
        %gantry.position = insertelement {position} %gantry.first, i32 %gantry.x, i32 0
        br label %gantry.from.0
      {stretches}
      gantry.done:
        %gantry.next.x = add nuw i32 %gantry.x, 1
        %gantry.more = icmp ult i32 %gantry.next.x, %gantry.end
        br i1 %gantry.more, label %gantry.group, label %gantry.well
      gantry.well:
        ret i32 0
      gantry.apart:
        ret i32 1
      """;

  private static final String STRETCH =
      """
      gantry.from.{number}:
        {calls}
        %gantry.kept.{number} = load {result}, ptr %gantry.result
        %gantry.result.{number} = call {result} {sweep}({parameters}i32 {number}, \
      {position} %gantry.position, {position} poison, \
      ptr %gantry.published, ptr %gantry.state, ptr %gantry.shared, \
      i64 0, {result} %gantry.kept.{number}){call}
        store {result} %gantry.result.{number}, ptr %gantry.result
        %gantry.place.{number} = extractvalue {result} %gantry.result.{number}, 0
        switch i32 %gantry.place.{number}, label %gantry.apart [ i32 0, label %gantry.done{cases} ]
      """;

  private final PlainKernel kernel;
  private final IrModule module;
  private final Step step;
  private int argumentsBytes;

  GroupLoops(PlainKernel kernel, IrFunction inlined) {
    this.kernel = kernel;
    module = kernel.module;
    step = new Step(module, inlined);
    module.put(headerOf("step", step.resultType()) + tailOf(inlined.header()), step.body());
    module.put(headerOf("span", "i32"), step.spanBody().replaceAll(", !dbg !\\d+", ""));
  }

  void write() {
    PlainKernel.Scope scope = kernel.newScope();
    module.put(headerOf("sweep", step.resultType()) + scope.ofFunction(), fill(SWEEP, scope));
    List<String> versions = LEVELS.stream().map(this::writeGroups).toList();
    module.add(
        ("%s = constant { i64, i64, ptr, ptr, ptr } { i64 %d, i64 ptrtoint (ptr getelementptr (%s,"
                + " ptr null, i32 1) to i64), ptr %s }")
            .formatted(
                Syntax.prefixed(Names.TABLE_PREFIX, kernel.function.name()),
                argumentsBytes,
                step.stateType(),
                String.join(", ptr ", versions)));
  }

  /** A kernel that was compiled for a particular processor, or not optimised, gets one version. */
  private String writeGroups(String level) {
    String attributes = kernel.attributes();
    boolean varies =
        attributes.contains(ANY_PROCESSOR)
            && !module.attributesOf(kernel.function).contains("optnone");
    String name = kernel.nameOf(varies ? level : "groups");
    if (module.functions.containsKey(name)) {
      return name;
    }
    PlainKernel.Scope scope = kernel.newScope();
    String body = GROUPS.replace("{arguments}", arguments()).replace("{stretches}", stretches());
    module.put(
        "define internal i32 "
            + name
            + "(ptr %gantry.arguments, ptr %gantry.published, ptr noalias %gantry.state,"
            + " ptr noalias %gantry.shared, i32 %gantry.end) "
            + (varies
                ? attributes.replace(ANY_PROCESSOR, "\"target-cpu\"=\"" + level + "\"")
                : attributes)
            + scope.ofFunction(),
        fill(body.replace("{publish}", publishShared()), scope));
    return name;
  }

  private String publishShared() {
    return module.functions.containsKey(Names.DYNAMIC_SHARED)
        ? """
          %gantry.own = call ptr @llvm.threadlocal.address.p0(ptr @gantry.shared)
          store ptr %gantry.shared, ptr %gantry.own
          """
        : "";
  }

  /** Each lies at its natural alignment, in a block that need not have any. */
  private String arguments() {
    StringBuilder lines = new StringBuilder();
    argumentsBytes = 0;
    for (IrFunction.Parameter parameter : kernel.parameters()) {
      int size = PlainKernel.sizeOf(parameter);
      int offset = Math.ceilDiv(argumentsBytes, size) * size;
      argumentsBytes = offset + size;
      String load =
          parameter.type().equals("i1")
              ? """
                %%gantry.byte.%1$d = load i8, ptr %%gantry.at.%1$d
                %2$s = icmp ne i8 %%gantry.byte.%1$d, 0
                """
              : "%2$s = load %3$s, ptr %%gantry.at.%1$d, align 1\n";
      lines.append(
          ("%%gantry.at.%1$d = getelementptr i8, ptr %%gantry.arguments, i64 %1$d\n" + load)
              .formatted(offset, parameter.name(), parameter.type()));
    }
    return lines.toString();
  }

  private String stretches() {
    StringBuilder all = new StringBuilder(stretch(0, "null"));
    step.flow.barriers.values().forEach(each -> all.append(stretch(each.number(), each.after())));
    return all.toString();
  }

  private String stretch(int number, String afterBarrier) {
    StringBuilder calls = new StringBuilder(callOf(afterBarrier));
    StringBuilder cases = new StringBuilder();
    for (Flow.Barrier next : step.flow.barriersAfter(number)) {
      calls.append(callOf(next.before()));
      cases.append(" i32 %d, label %%gantry.from.%<d".formatted(next.number()));
    }
    return STRETCH
        .replace("{number}", Integer.toString(number))
        .replace("{calls}", calls)
        .replace("{cases}", cases);
  }

  private static String callOf(String function) {
    return function.equals("null") ? "" : "call void " + function + "() alwaysinline{call}\n";
  }

  private String headerOf(String part, String result) {
    return "define internal %s %s(%s%s, %s %%gantry.kept) alwaysinline %s"
        .formatted(
            result,
            kernel.nameOf(part),
            kernel.parameterList(),
            Step.PARAMETERS,
            step.resultType(),
            kernel.attributes());
  }

  /** Returns the personality and the debug information of a header. */
  private static String tailOf(String header) {
    Matcher tail =
        Pattern.compile("( personality ptr \\S+)?( !dbg !\\d+)?( !\\S+ !\\d+)* \\{$")
            .matcher(header);
    return tail.find() ? tail.group().substring(0, tail.group().length() - 2) : "";
  }

  private String fill(String template, PlainKernel.Scope scope) {
    return template
        .replace("{position}", Names.POSITION_TYPE)
        .replace("{result}", step.resultType())
        .replace("{step}", kernel.nameOf("step"))
        .replace("{sweep}", kernel.nameOf("sweep"))
        .replace("{parameters}", kernel.parameterList())
        .replace("{span}", kernel.nameOf("span"))
        .replace("{call}", scope.ofCall());
  }
}
