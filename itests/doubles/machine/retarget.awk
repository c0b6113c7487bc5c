# Turns a GPU's LLVM IR into IR for the processor, whose intrinsics are calls into the machine.
# Each kernel gets a `struct kernel` (machine.h) named kernel.NAME. Give it the same file twice.

function symbol_of(line) {
  match(line, /@("[^"]*"|[-A-Za-z0-9_$.]+)/)
  return substr(line, RSTART, RLENGTH)
}

# Fills types[] with the parameters of a definition, and returns how many there are.
function read_parameters(line, types,    at, depth, count, text, character) {
  symbol_of(line)
  for (at = RSTART + RLENGTH + 1; depth >= 0; at++) {
    character = substr(line, at, 1)
    depth += (character ~ /[(<{[]/) - (character ~ /[])>}]/)
    if (depth < 0 || (depth == 0 && character == ",")) {
      if (split(text, words, " ")) types[++count] = words[1]
      text = ""
    } else {
      text = text character
    }
  }
  return count
}

function describe_kernel(line,    name, bare, types, count, at, layout, loads, values, end, limit) {
  name = bare = symbol_of(line)
  gsub(/[@"]/, "", bare)
  count = read_parameters(line, types)
  for (at = 1; at <= count; at++) layout = layout types[at] ", "
  layout = "{" layout "i8}"
  for (at = 1; at <= count; at++) {
    loads = loads sprintf("  %%p%d = getelementptr %s, ptr %%all, i32 0, i32 %d\n", at, layout, at - 1)
    loads = loads sprintf("  %%v%d = load %s, ptr %%p%d, align 1\n", at, types[at], at)
    values = values (at > 1 ? ", " : "") types[at] " %v" at
  }
  end = sprintf("ptrtoint (ptr getelementptr (%s, ptr null, i32 0, i32 %d) to i64)", layout, count)
  limit = match(line, /#[0-9]+/) ? max_threads[substr(line, RSTART, RLENGTH)] : 0
  added = added sprintf("define internal void @\"run.%s\"(ptr %%all) nosanitize_coverage {\n", bare)
  added = added loads sprintf("  call void %s(%s)\n  ret void\n}\n", name, values)
  added = added sprintf("@\"name.%s\" = private constant [%d x i8] c\"%s\\00\"\n", bare, length(bare) + 1, bare)
  added = added sprintf("@\"kernel.%s\" = constant {ptr, i64, i64, ptr} ", bare)
  added = added sprintf("{ptr @\"run.%s\", i64 %s, i64 %d, ptr @\"name.%s\"}\n", bare, end, limit ? limit : 1024, bare)
}

# AMD's back end makes a kernel that calls the constructors by rising priority, and one for the reverse.
function add_caller(line, name, reversed,    count, priority, callee, calls, at, first, done, kernel) {
  for (; match(line, /i32 [0-9]+, ptr/); line = substr(line, RSTART + RLENGTH)) {
    line = substr(line, RSTART + 4)
    priority[++count] = line + 0
    callee[count] = symbol_of(line)
  }
  for (; done < count; done++) {
    first = 0
    for (at = 1; at <= count; at++) if ((at in callee) && (!first || priority[at] < priority[first])) first = at
    calls = (reversed ? "" : calls) "  call void " callee[first] "()\n" (reversed ? calls : "")
    delete callee[first]
  }
  kernel = "define void @" name "() {"
  added = added kernel "\n" calls "  ret void\n}\n"
  describe_kernel(kernel)
}

# Names a piece of libdevice's inline assembly as arithmetic.c does, by the instruction that marks it.
function math_assembly(line,    name) {
  if (match(line, /"(rcp\.approx\.ftz\.f32|rsqrt\.approx\.ftz\.f64|sub\.rn\.f(32|64)) /)) name = substr(line, RSTART + 1, RLENGTH - 2)
  else if (line ~ /setp\.equ\.f64.*selp\.f64/) name = "select"
  else if (line ~ /add\.cc\.u32 +r0, a0/) name = "add128"
  else if (line ~ /sub\.cc\.u32 +r0, a0/) name = "subtract128"
  else if (line ~ /mul\.lo\.u32 +r0, alo/) name = "multiply64"
  else if (line ~ /mad\.lo\.cc\.u32 +r0, alo/) name = "multiply_add64"
  else if (line ~ /mad\.lo\.cc\.u32 +\$0/) name = "multiply_add32"
  if (name && !declared[name]++) added = added "declare void @ptx." name "()\n"
  return name
}

# The processor's code calls floor or memcpy for an intrinsic, and must not get the image's own.
function with_own_names(line,    done, name) {
  for (line = line " "; match(line, /@[a-z0-9]+[]}(,) ]/); line = substr(line, RSTART + RLENGTH - 1)) {
    name = substr(line, RSTART, RLENGTH - 1)
    done = done substr(line, 1, RSTART - 1) name (name in own ? ".own" : "")
  }
  return done substr(line, 1, length(line) - 1)
}

# An address that is a constant is the image's own.
function check_atomic(line,    address) {
  if (!match(line, /(atomicrmw|cmpxchg) [a-z_ ]*ptr( addrspace\([0-9]+\))? %[-A-Za-z0-9_$.]+,/)) {
    print "  call void @twin.tick()"
    return
  }
  address = substr(line, RSTART, RLENGTH - 1)
  sub(/.* /, "", address)
  match(line, /align [0-9]+/)
  printf "  call void @twin.atomic(ptr %s, i32 %d)\n", address, substr(line, RSTART + 6, RLENGTH - 6)
  if (nvidia && line ~ / = cmpxchg /) printf "  call void @nvvm.before.exchange(ptr %s)\n", address
}

# NVIDIA's loads and stores fault unless they are as aligned as the compiler took them to be.
function check_alignment(line,    address, words, bytes, claimed) {
  if (!match(line, /ptr( addrspace\([0-9]+\))? %[-A-Za-z0-9_$.]+, align [0-9]+/)) return
  claimed = split(substr(line, RSTART, RLENGTH), words, /,? /)
  address = words[claimed - 2]
  claimed = words[claimed] + 0
  bytes = line ~ /(load|store) (volatile )?(i64|double),? / ? 8 : line ~ /(load|store) (volatile )?(i32|float),? / ? 4 : 1
  if (claimed >= bytes && bytes > 1) printf "  call void @twin.aligned(ptr %s, i32 %d)\n", address, bytes
}

NR == FNR {
  if (/^define/ && !/_kernel /) own[symbol_of($0)] = 1
  if (/^attributes/ && match($0, /"nvvm.maxntid"="[0-9]+/)) max_threads[$2] = substr($0, RSTART + 16, RLENGTH - 16)
  if (/^attributes/ && match($0, /"amdgpu-flat-work-group-size"="[0-9]+,/)) max_threads[$2] = substr($0, RSTART + RLENGTH) + 0
  if (/^target triple = "nvptx/) nvidia = 1
  next
}

!nvidia && /^@llvm\.global_ctors/ { add_caller(with_own_names($0), "amdgcn.device.init", 0) }
!nvidia && /^@llvm\.global_dtors/ { add_caller(with_own_names($0), "amdgcn.device.fini", 1) }
/^target |^@llvm\.(global_[cd]tors|embedded)/ { next }
/^attributes/ { $0 = $1 " " $2 " = { nounwind " (/convergent/ ? "convergent " : "") "}" }

/^@.* = external .*addrspace\(3\)/ {
  dynamic[symbol_of($0)] = 1
  next
}
/^@.* addrspace\(3\) global/ { sub(/(, align [0-9]+)?(, !.*)?$/, ", section \"twin_shared\"&") }
/^@/ { sub(/, section "\.[^"]*"/, "") }

/ asm sideeffect "", "~\{memory\}"\(\)/ { next }
/ asm sideeffect "nanosleep/ { $0 = "  call void @twin.spin()" }
nvidia && / asm "/ && (name = math_assembly($0)) { sub(/asm "[^"]*", "[^"]*"/, "@ptx." name) }
/ asm (sideeffect )?"/ { sub(/asm (sideeffect )?"[^"]*", "[^"]*"/, "@twin.assembly") }
/ = (atomicrmw|cmpxchg) / { check_atomic($0) }
nvidia && /^  (%[^ ]* = load|store) / { check_alignment($0) }

!/^@.* c"/ {
  $0 = with_own_names($0)
  for (name in dynamic) while ((at = index($0, name)) > 0) $0 = substr($0, 1, at - 1) "@dynamic_shared" substr($0, at + length(name))
  gsub(/@llvm\.nvvm\./, "@nvvm.")
  gsub(/@llvm\.amdgcn\./, "@amdgcn.")
  gsub(/@llvm\.trap\(/, "@twin.trap(")
  gsub(/@llvm\.readsteadycounter\(/, "@twin.readsteadycounter(")
  gsub(/ (immarg|syncscope\("[^"]*"\))/, "")
  gsub(/ addrspacecast /, " bitcast ")
  if (nvidia && match($0, /@(malloc|free)\(/)) $0 = substr($0, 1, RSTART) "nvvm." substr($0, RSTART + 1)
}
/^declare/ { sub(/ (dso_local|protected|hidden) /, " ") }

{ gsub(/,? ?addrspace\([0-9]+\)/, "") }
/^define.* (ptx|amdgpu)_kernel / {
  sub(/ (ptx|amdgpu)_kernel /, " ")
  describe_kernel($0)
}
{ print }

END {
  print "declare void @twin.assembly()\ndeclare void @twin.atomic(ptr, i32)\ndeclare void @nvvm.before.exchange(ptr)"
  print "declare void @twin.aligned(ptr, i32)\ndeclare void @twin.spin()\ndeclare void @twin.tick()\n@dynamic_shared = external hidden global i8"
  print added
}
