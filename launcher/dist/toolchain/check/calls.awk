# Adds to LLVM's text the hooks that AddressSanitizer's pass does not. The first file is calls.table,
# and the variable side is host or device. Names of values are those that clang and flang give.

FNR == NR {
  if (NF > 0 && $1 !~ /^#/ && (side == "host" || $2 ~ /_(array|elements)$/)) rules[++rule_count] = $0
  next
}

# Returns the text that gives an instruction's place in the source.
function place(line) { return match(line, /, !dbg ![0-9]+/) ? substr(line, RSTART, RLENGTH) : "" }

function emit(line) { body[++lines] = line }

function call_hook(result, name, types, values, line) {
  declarations["declare " (result ? "i64" : "void") " @__gantry_check_" name "(" types ")"]
  emit("  " (result ? result " = call i64" : "call void") " @__gantry_check_" name "(" values ")" place(line))
}

# Splits text at the commas outside brackets, up to a bracket that it did not open.
function split_list(text, parts,    at, depth, count, start, letter) {
  start = 1
  for (at = 1; at <= length(text) + 1 && depth >= 0; at++) {
    letter = substr(text, at, 1)
    depth += (letter ~ /[[({<]/) - (letter ~ /[])}>]/)
    if ((letter == "," && depth == 0) || depth < 0 || letter == "") {
      parts[++count] = substr(text, start, at - start)
      start = at + 2
    }
  }
  return count
}

# A program's own function may have a library's name and other parameters.
function apply(rule, arguments, count, line,    field, at, type, values, word) {
  split(rule, field)
  for (at = 3; at in field; at++)
    if (field[at] + 0 > count || arguments[field[at]] !~ /^(ptr|i32|i64) / || arguments[field[3]] !~ /^ptr /) return
  for (at = 3; at <= 5; at++) {
    word = 1
    if (at in field) {
      type = substr(arguments[field[at]], 1, 3)
      word = "%gantry.word." ++words
      call_hook(word, "word_" type, type, arguments[field[at]], line)
    }
    values = values (at > 3 ? ", " : "") "i64 " word
  }
  call_hook("", field[2], "i64, i64, i64", values, line)
}

function rules_for(name,    at, field) {
  if (!(name in known)) {
    known[name] = ""
    for (at = 1; at <= rule_count; at++) {
      split(rules[at], field)
      if (name ~ "^(" field[1] ")$") known[name] = known[name] " " at
    }
  }
  return known[name]
}

function take_call(line, name, rest,    chosen, count, at, arguments, given) {
  count = split(rules_for(name), chosen)
  if (count > 0) given = split_list(rest, arguments)
  for (at = 1; at <= count; at++) apply(rules[chosen[at]], arguments, given, line)
  if (side == "host" && name in allocators) {
    declarations["declare " allocators[name]]
    sub("@" name "\\(", "@__gantry_check_" name "(", line)
  }
  starts_nowait = side == "host" && has_target_task && name ~ /^__kmpc_omp_task(_with_deps)?$/
  has_target_task = name == "__kmpc_omp_target_task_alloc" || (has_target_task && !starts_nowait)
  if (starts_nowait) call_hook("", "starts_nowait", "", "", line)
  emit(line)
  if (starts_nowait) call_hook("", "has_started_nowait", "", "", line)
}

function take_instruction(line,    parts, at) {
  if ($3 == "alloca" && in_entry && line !~ /swifterror|inalloca/) variables[++variable_count] = $1
  if ($3 == "getelementptr" && line ~ /%\.offload_ptrs[0-9]*, i32 0, i32 [0-9]/) section_slots["ptr " $1]
  if ($1 ~ /^%bf\.load/) last_bits = lines + 1
  # Setting a bit-field reads its neighbours, which may have no value yet.
  if ($1 ~ /^%bf\.set/ && last_bits && body[last_bits] !~ /!nosanitize/) body[last_bits] = body[last_bits] ", !nosanitize !{}"
  # The pass takes an atomic update for a store alone.
  if ($3 == "atomicrmw" && $4 != "xchg" && match(line, /, align [0-9]+/)) {
    at = substr(line, RSTART + 8, RLENGTH - 8)
    split_list(substr(line, index(line, " ptr ") + 1), parts)
    call_hook("", "updates", "ptr, i64", parts[1] ", i64 " at, line)
  }
  if (side == "host" && $1 == "store" && $2 == "ptr") {
    split_list(substr(line, index(line, "ptr ")), parts)
    if (parts[2] in section_slots) call_hook("", "maps", "ptr", parts[1], line)
  }
  if (side == "host" && $1 == "ret" && body[lines] !~ /musttail/)
    for (at = 1; at <= variable_count; at++) call_hook("", "ends", "ptr", "ptr " variables[at], line)
  emit(line)
}

BEGIN {
  split("malloc _Znwm _Znam", names)
  for (at in names) allocators[names[at]] = "ptr @__gantry_check_" names[at] "(i64)"
  allocators["calloc"] = "ptr @__gantry_check_calloc(i64, i64)"
  allocators["aligned_alloc"] = "ptr @__gantry_check_aligned_alloc(i64, i64)"
  allocators["realloc"] = "ptr @__gantry_check_realloc(ptr, i64)"
  allocators["posix_memalign"] = "i32 @__gantry_check_posix_memalign(ptr, i64, i64)"
}

/^define / {
  in_function = in_entry = 1
  lines = variable_count = last_bits = has_target_task = 0
  split("", section_slots)
  print
  next
}

!in_function { print; next }

/^}/ {
  for (at = 1; at <= lines; at++) print body[at]
  print
  in_function = 0
  next
}

$0 == "" { in_entry = 0 }

/^  (%[^ ]+ = )?(tail |notail )?(call|invoke) / && match($0, / @[A-Za-z0-9_]+\(/) {
  take_call($0, substr($0, RSTART + 2, RLENGTH - 3), substr($0, RSTART + RLENGTH))
  next
}

{ take_instruction($0) }

END { for (declaration in declarations) print declaration }
