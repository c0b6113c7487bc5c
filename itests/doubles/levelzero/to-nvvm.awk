# Gives IR for SPIR-V the kernels and built-ins that machine/retarget.awk knows. Each kernel gets an
# array sizes.NAME of its parameters' sizes, in which -1 is a pointer to a group's memory, -2 is any
# other pointer, and 0 is the end. The file `key` gets the text that names the twin.

function add_sizes(name, parameters,    count, each, at, type, list) {
  gsub(/addrspace\(3\)/, "local", parameters)
  while (gsub(/\([^()]*\)/, "", parameters)) continue
  count = split(parameters, each, /, /)
  for (at = 1; at <= count; at++) {
    type = each[at]
    sub(/ .*/, "", type)
    list = list "i32 " (each[at] ~ /^ptr local/ ? -1 : sizes[type]) ", "
  }
  added = added sprintf("@\"sizes.%s\" = constant [%d x i32] [%si32 0]\n", name, count + 1, list)
}

# The kernels that the driver adds, one for each entry of LLVM's array.
function add_callers(kind, line,    number, name) {
  for (number = 0; match(line, /\) @[^,]+/); number++) {
    name = "__gantry_" kind "_" number
    added = added sprintf("define ptx_kernel void @%s() {\n  call void %s()\n  ret void\n}\n", name, substr(line, RSTART + 2, RLENGTH - 2))
    line = substr(line, RSTART + RLENGTH)
    add_sizes(name, "")
  }
}

function define_built_in(name, register,    axis) {
  for (axis = 1; axis <= 3; axis++) printf "declare i32 @llvm.nvvm.read.ptx.sreg.%s.%s()\n", register, axes[axis]
  printf "define internal i64 @spv.%s.i64(i32 %%axis) {\n", name
  for (axis = 1; axis <= 3; axis++) printf "  %%%s = call i32 @llvm.nvvm.read.ptx.sreg.%s.%s()\n", axes[axis], register, axes[axis]
  print "  %is_x = icmp eq i32 %axis, 0\n  %is_y = icmp eq i32 %axis, 1"
  print "  %y_or_z = select i1 %is_y, i32 %y, i32 %z\n  %value = select i1 %is_x, i32 %x, i32 %y_or_z"
  print "  %wide = zext i32 %value to i64\n  ret i64 %wide\n}"
}

BEGIN {
  split("x y z", axes)
  sizes["i1"] = sizes["i8"] = 1
  sizes["i16"] = 2
  sizes["i32"] = sizes["float"] = 4
  sizes["i64"] = sizes["double"] = 8
  sizes["ptr"] = -2
  printf ".version" >key
}

/^@llvm\.global_[cd]tors/ { add_callers(substr($1, 14), $0) }
/^declare .*@llvm\.spv\./ { next }
/^define.* spir_kernel / {
  match($0, /@[^(]+/)
  name = substr($0, RSTART + 1, RLENGTH - 1)
  parameters = substr($0, RSTART + RLENGTH + 1)
  sub(/\)( local_unnamed_addr)? addrspace\(9\).*/, "", parameters)
  add_sizes(name, parameters)
  printf " %s", name >key
  sub(/ spir_kernel /, " ptx_kernel ")
}
{
  gsub(/ spir_func /, " ")
  sub(/@llvm\.spv\.group\.memory\.barrier\.with\.group\.sync\(/, "@llvm.nvvm.barrier.cta.sync.aligned.all(i32 0")
  sub(/@llvm\.spv\./, "@spv.")
  print
}

END {
  print "declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)"
  define_built_in("group.id", "ctaid")
  define_built_in("num.workgroups", "nctaid")
  define_built_in("thread.id.in.group", "tid")
  define_built_in("workgroup.size", "ntid")
  print added
}
