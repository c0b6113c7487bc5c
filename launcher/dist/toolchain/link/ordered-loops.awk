# Reads all of an image's LLVM IR, and then prints one module of it, in which each of flang's loops that
# can reach an ordered block is run in order. device/gpu/fortran_loops.c says why.

BEGIN {
  symbol = "@(\"[^\"]*\"|[-A-Za-z0-9_$.]+)"
  loop = "@__kmpc_for_static_loop_"
}

function mark(name,    count, each, at) {
  if (name in ordered) return
  ordered[name] = 1
  count = split(users[name], each, "\n")
  for (at = 2; at <= count; at++) mark(each[at])
}

NR == FNR {
  if (/^}/) inside = ""
  for (rest = $0; (inside || /^define/) && match(rest, symbol); rest = substr(rest, RSTART + RLENGTH)) {
    name = substr(rest, RSTART, RLENGTH)
    if (!inside) inside = name
    else if (!((name, inside) in seen)) users[name] = users[name] "\n" inside
    seen[name, inside] = 1
  }
  next
}

FNR == 1 { mark("@__kmpc_ordered") }

/^declare/ && index($0, loop) {
  print
  sub(loop, "@__gantry_ordered_loop_")
}

/ call / && index($0, loop) {
  for (rest = $0; match(rest, symbol); rest = substr(rest, RSTART + RLENGTH))
    if (substr(rest, RSTART, RLENGTH) in ordered) sub(loop, "@__gantry_ordered_loop_")
}

{ print }
