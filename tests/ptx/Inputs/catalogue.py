"""Every form of every PTX operation that the native back end covers, each as the body of a small kernel.

A body reads %a, %b, %c and %e, whose types it names, and writes %d, or the words %o0 to %o7.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

ROUNDINGS = ["rn", "rz", "rm", "rp"]
FLUSHES = ["", ".ftz"]
INTEGERS = ["s16", "u16", "s32", "u32", "s64", "u64"]
WORDS = ["s32", "u32"]
HALVES = ["f16", "f16x2", "bf16", "bf16x2"]
ORDERS = ["eq", "ne", "lt", "le", "gt", "ge"]
FLOAT_ORDERS = [*ORDERS, *(order + "u" for order in ORDERS), "num", "nan"]


@dataclass
class Operation:
    body: str
    result: str
    sources: list[str]
    needs_gpu: bool = False  # its bits are the chip's own, or it takes too long to emulate
    name: str = ""


def plain(mnemonic: str, result: str, *sources: str, last: str = "") -> Operation:
    operands = ", ".join(["%d", *["%a", "%b", "%c", "%e"][: len(sources)], *([last] if last else [])])
    is_estimate = ".approx" in mnemonic or ".full" in mnemonic
    return Operation(f"{mnemonic} {operands};", result, list(sources), is_estimate)


def uniform(mnemonic: str, kind: str, count: int) -> Operation:
    return plain(f"{mnemonic}.{kind}", kind, *[kind] * count)


def integers() -> Iterator[Operation]:
    for kind in INTEGERS:
        width = int(kind[1:])
        for mnemonic in ["add", "sub", "mul.lo", "mul.hi", "min", "max", "div", "rem"]:
            operation = uniform(mnemonic, kind, 2)
            if width == 64 and mnemonic in ("div", "rem"):  # nvcc and ptxas themselves differ on a zero divisor
                operation.body = "max.u64 %b, %b, 1; " + operation.body
            yield operation
            for constant in ["1", "7", "4096", "-3"]:
                yield plain(f"{mnemonic}.{kind}", kind, kind, last=constant)
        yield from (uniform(mnemonic, kind, 3) for mnemonic in ["mad.lo", "mad.hi", "sad"])
        yield from (plain(f"setp.{order}.{kind}", "pred", kind, kind) for order in ORDERS)
        yield plain(f"shr.{kind}", kind, kind, "count")
        yield from (plain(f"shr.{kind}", kind, kind, last=amount) for amount in ["1", "31", "32", "45"])
        if kind[0] == "s":
            yield from (uniform(mnemonic, kind, 1) for mnemonic in ["abs", "neg"])
        if width < 64:
            wide = f"{kind[0]}{2 * width}"
            yield plain(f"mul.wide.{kind}", wide, kind, kind)
            yield plain(f"mad.wide.{kind}", wide, kind, kind, wide)
        if width > 16:
            yield plain(f"bfe.{kind}", kind, kind, "count", "count")
            yield plain(f"bfe.{kind}", kind, kind, last="5, 11")
            yield from (plain(f"bfind{mode}.{kind}", "u32", kind) for mode in ["", ".shiftamt"])
    yield from (uniform(mnemonic, "s32", 2) for mnemonic in ["add.sat", "sub.sat", "min.relu", "max.relu"])
    yield from (uniform(mnemonic, "s32", 3) for mnemonic in ["mad.hi.sat", "mad24.hi.sat"])
    for kind, half in product(WORDS, ["lo", "hi"]):
        yield from (uniform(f"mul24.{half}", kind, 2), uniform(f"mad24.{half}", kind, 3))


def bits() -> Iterator[Operation]:
    for kind in ["b16", "b32", "b64"]:
        yield from (uniform(mnemonic, kind, 2) for mnemonic in ["and", "or", "xor"])
        yield from (uniform(mnemonic, kind, 1) for mnemonic in ["not", "cnot"])
        yield plain(f"shl.{kind}", kind, kind, "count")
        yield from (plain(f"shl.{kind}", kind, kind, last=amount) for amount in ["3", "32", "45"])
        yield plain(f"selp.{kind}", kind, kind, kind, "pred")
        yield from (plain(f"slct.{kind}.{test}", kind, kind, kind, test) for test in ["s32", "f32"])
    for kind in ["b32", "b64"]:
        yield from (plain(f"{mnemonic}.{kind}", "u32", kind) for mnemonic in ["popc", "clz"])
        yield uniform("brev", kind, 1)
        yield plain(f"bfi.{kind}", kind, kind, kind, "count", "count")
    for mode in ["", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"]:
        yield plain(f"prmt.b32{mode}", "b32", "b32", "b32", "b32")
    for limit in ["wrap", "clamp"]:
        yield from (plain(f"shf.{side}.{limit}.b32", "b32", "b32", "b32", "count") for side in "lr")
        yield from (plain(f"szext.{limit}.{kind}", kind, kind, "count") for kind in WORDS)
        yield plain(f"bmsk.{limit}.b32", "b32", "count", "count")
    yield from (plain("lop3.b32", "b32", "b32", "b32", "b32", last=table) for table in ["0x96", "0xca", "0x1b"])
    yield Operation("and.b32 %b, %b, 31; rem.s32 %c, %c, 9; fns.b32 %d, %a, %b, %c;", "b32", ["b32"] * 3)
    yield from (uniform(mnemonic, "pred", 2) for mnemonic in ["and", "or", "xor"])
    yield from (
        plain(f"set.lt.{join}.{kind}.s32", kind, "s32", "s32", "pred") for join, kind in [("or", "u32"), ("xor", "f32")]
    )
    yield Operation("mov.b32 {%h0, %h1}, %a; mov.b64 %d, {%h1, %h0, %b, %h1};", "b64", ["b32", "b16"])


def carries() -> Iterator[Operation]:
    for kind, (first, rest) in product(["u32", "u64"], [("add", "addc"), ("sub", "subc")]):
        for last in ["%e", "0", "5"]:
            body = f"{first}.cc.{kind} %a, %a, {last}; {rest}.cc.{kind} %d, %b, %c; {rest}.u32 %o2, 9, 0;"
            yield Operation(body, kind, [kind] * 4)
    for kind in ["u32", "s32", "u64"]:
        body = f"mad.lo.cc.{kind} %c, %a, %b, %c; madc.hi.cc.{kind} %d, %a, %b, %e; addc.u32 %o2, 0, 0;"
        yield Operation(body, kind, [kind] * 4)


def packed() -> Iterator[Operation]:
    for left, right in product(WORDS, WORDS):
        for mnemonic in ["dp4a", "dp2a.lo", "dp2a.hi"]:
            yield plain(f"{mnemonic}.{left}.{right}", "b32", "b32", "b32", "b32")
    yield from (uniform(mnemonic, kind, 2) for mnemonic, kind in product(["add", "min", "max"], ["s16x2", "u16x2"]))
    for lanes, kind in product("24", WORDS):
        for name, suffix in product(["add", "sub", "avrg", "absdiff", "min", "max"], ["", ".sat", ".add"]):
            yield plain(f"v{name}{lanes}.{kind}.{kind}.{kind}{suffix}", "b32", "b32", "b32", "b32")
        yield from (
            plain(f"vset{lanes}.{kind}.{kind}.{order}", "b32", "b32", "b32", "b32") for order in ["lt", "ne.add"]
        )
    for body in [
        "vadd4.s32.u32.s32.sat %d.b20, %a.b0123, %b.b4747, %c;",
        "vsub2.u32.s32.u32 %d.h1, %a.h21, %b.h03, %c;",
        "vadd.s32.u32.s32.sat %d, %a, %b.h1;",
        "vabsdiff.u32.s32.s32.add %d, %a.b2, %b.b0, %c;",
        "vmin.u32.s32.u32.sat %d, %a, %b;",
        "vset.s32.u32.lt %d, %a, %b;",
        "vshr.u32.u32.u32.clamp.add %d, %a, %b.b0, %c;",
        "vshl.u32.u32.u32.wrap %d, %a, %b;",
    ]:
        yield Operation(body, "b32", ["b32"] * 3)


def floats() -> Iterator[Operation]:
    counts = {"add": 2, "sub": 2, "mul": 2, "fma": 3, "div": 2, "rcp": 1, "sqrt": 1}
    for (kind, flush), (name, count) in product([("f32", ""), ("f32", ".ftz"), ("f64", "")], counts.items()):
        yield from (uniform(f"{name}.{rounding}{flush}", kind, count) for rounding in ROUNDINGS)
    for kind, flush in [("f32", ""), ("f32", ".ftz"), ("f64", "")]:
        yield from (
            uniform(name + flush, kind, count) for name, count in [("neg", 1), ("abs", 1), ("min", 2), ("max", 2)]
        )
        yield from (plain(f"setp.{order}{flush}.{kind}", "pred", kind, kind) for order in FLOAT_ORDERS)
    for kind in ["f32", "f64"]:
        yield uniform("copysign", kind, 2)
        for test in ["finite", "infinite", "number", "notanumber", "normal", "subnormal"]:
            yield plain(f"testp.{test}.{kind}", "pred", kind)
    for flush in FLUSHES:
        yield from (
            uniform(f"{name}.approx{flush}", "f32", 1) for name in ["rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos"]
        )
        yield from (uniform(f"div.{mode}{flush}", "f32", 2) for mode in ["approx", "full"])
        yield uniform(f"rsqrt.approx{flush}", "f64", 1)
    yield from (uniform("tanh.approx", "f32", 1), uniform("rcp.approx.ftz", "f64", 1))
    yield from (uniform("add.rn.sat", "f32", 2), uniform("fma.rz.sat", "f32", 3))
    yield from (uniform(name, "f32", 2) for name in ["min.NaN", "max.NaN", "max.xorsign.abs"])


def halves() -> Iterator[Operation]:
    for kind in HALVES:
        for mode in [""] if kind[0] == "b" else ["", ".ftz", ".sat"]:
            yield from (uniform(f"{name}.rn{mode}", kind, 2) for name in ["add", "sub", "mul"])
            yield uniform(f"fma.rn{mode}", kind, 3)
        yield uniform("fma.rn.relu", kind, 3)
        yield from (uniform(name, kind, 1) for name in ["neg", "abs", "tanh.approx"])
        yield uniform("ex2.approx.ftz" if kind[0] == "b" else "ex2.approx", kind, 1)
        yield from (uniform(name, kind, 2) for name in ["min", "max", "max.NaN", "min.xorsign.abs"])
        for order in ["eq", "lt", "geu", "nan"]:
            yield from (
                plain(f"set.{order}.{result}.{kind}", result, kind, kind)
                for result in (kind, "u32")
                if result != "bf16"
            )
            if kind.endswith("x2"):
                body = f"setp.{order}.{kind} %d|%p, %a, %b; selp.b32 %o1, 1, 0, %p;"
                yield Operation(body, "pred", [kind, kind])
            else:
                yield plain(f"setp.{order}.{kind}", "pred", kind, kind)
    yield Operation("mov.b32 {%h0, %h1}, %a; fma.rn.f16 %d, %h1, %h0, %h1;", "f16", ["f16x2"])
    yield Operation("mov.b32 {%h0, %h1}, %a; cvt.f32.f16 %d, %h1;", "f32", ["f16x2"])
    yield plain("set.gt.bf16.f32", "bf16", "f32", "f32")


def conversions() -> Iterator[Operation]:
    every = ["s8", "u8", *INTEGERS]
    for to, source in product(every, every):
        yield plain(f"cvt.{to}.{source}", to, source)
        if int(to[1:]) < int(source[1:]) or (to[0], source[0]) == ("u", "s"):
            yield plain(f"cvt.sat.{to}.{source}", to, source)
    for integer, real, rounding in product(every, ["f16", "bf16", "f32", "f64"], ROUNDINGS):
        if (rounding == "rz" or int(integer[1:]) >= 32) and (real != "bf16" or int(integer[1:]) > 8):
            yield plain(f"cvt.{rounding}.{real}.{integer}", real, integer)
            yield plain(f"cvt.{rounding}i.{integer}.{real}", integer, real)
    for rounding in ROUNDINGS:
        yield from (plain(f"cvt.{rounding}i.{kind}.{kind}", kind, kind) for kind in ["f16", "bf16", "f32", "f64"])
        yield from (plain(f"cvt.{rounding}i.ftz.{to}.f32", to, "f32") for to in ["f32", "s32", "u64"])
        for to, source in [*product(["f16", "bf16"], ["f32", "f64"]), ("f32", "f64"), ("bf16", "f16"), ("f16", "bf16")]:
            yield plain(f"cvt.{rounding}.{to}.{source}", to, source)
        yield from (
            plain(f"cvt.{rounding}.ftz.{to}.{source}", to, source) for to, source in [("f32", "f64"), ("f16", "f32")]
        )
    for to, source in [*product(["f32", "f64"], ["f16", "bf16"]), ("f64", "f32")]:
        yield plain(f"cvt.{to}.{source}", to, source)
    for mode, to, source in [
        ("ftz", "f64", "f32"),
        ("ftz", "f32", "f32"),
        ("sat", "f32", "f32"),
        ("sat", "f64", "f64"),
    ]:
        yield plain(f"cvt.{mode}.{to}.{source}", to, source)
    for to, mode in product(["f16", "bf16"], ["rn", "rz", "rn.relu", "rn.satfinite"]):
        yield plain(f"cvt.{mode}.{to}x2.f32", f"{to}x2", "f32", "f32")
    yield from (plain(f"cvt.{mode}.tf32.f32", "f32", "f32") for mode in ["rna", "rna.satfinite", "rn", "rz.relu"])
    for small in ["e4m3x2", "e5m2x2"]:
        yield plain(f"cvt.rn.satfinite.{small}.f32", "b16", "f32", "f32")
        yield plain(f"cvt.rn.satfinite.relu.{small}.f16x2", "b16", "f16x2")
        yield plain(f"cvt.rn.f16x2.{small}", "f16x2", "b16")
    yield plain("cvt.pack.sat.s16.s32", "b32", "s32", "s32")
    yield plain("cvt.pack.sat.u8.s32.b32", "b32", "s32", "s32", "b32")


def warps() -> Iterator[Operation]:
    for mode, lane, clamp in product(["up", "down", "bfly", "idx"], ["%b", "3"], ["31", "0x1807"]):
        body = f"shfl.sync.{mode}.b32 %d|%p, %a, {lane}, {clamp}, -1; selp.b32 %o1, 1, 0, %p;"
        yield Operation(body, "b32", ["b32", "count"])
    yield from (plain(f"vote.sync.{mode}.pred", "pred", "pred", last="-1") for mode in ["all", "any", "uni"])
    yield plain("vote.sync.ballot.b32", "b32", "pred", last="-1")
    for kind in ["b32", "b64"]:
        yield plain(f"match.any.sync.{kind}", "b32", kind, last="-1")
        yield Operation(f"match.all.sync.{kind} %d|%p, %a, -1; selp.b32 %o1, 1, 0, %p;", "b32", [kind])
    for name in ["add.s32", "min.s32", "max.u32", "and.b32", "or.b32", "xor.b32"]:
        yield plain(f"redux.sync.{name}", "b32", "b32", last="-1")
    yield Operation("bar.warp.sync -1; activemask.b32 %d; nanosleep.u32 20;", "b32", [])
    yield Operation("elect.sync %o1|%d, -1;", "pred", [])
    yield Operation("bar.red.popc.u32 %d, 0, %a;", "u32", ["pred"])
    yield from (Operation(f"bar.red.{name}.pred %d, 1, 32, !%a;", "pred", ["pred"]) for name in ["and", "or"])
    yield Operation("bar.arrive 2, 32; barrier.sync 0; mov.u32 %d, %lanemask_le;", "b32", [])


def memory() -> Iterator[Operation]:
    """Each thread has 32 bytes of its own at %global, %shared and %local."""
    forms = [f"{name}.{kind}" for name in ["min", "max"] for kind in ["s32", "u32", "s64", "u64"]]
    forms += [f"{name}.{kind}" for name in ["and", "or", "xor", "exch", "cas"] for kind in ["b32", "b64"]]
    forms += ["add.u32", "add.u64", "add.f32", "add.f64", "inc.u32", "dec.u32", "cas.b16"]
    forms += [f"add.noftz.{kind}" for kind in HALVES]
    for form, space, is_generic in product(forms, ["global", "shared"], [False, True]):
        kind = form.split(".")[-1]
        width = bits_of(kind)
        place = "+2" if width == 16 else ""
        suffix = "" if is_generic else "." + space
        values = "%b, %c" if form.startswith("cas") else "%b"
        body = f"st.{space}.b{width} [%{space}{place}], %a; "
        body += f"cvta.{space}.u64 %x, %{space}; xor.b64 %x, %x, %zero; " if is_generic else f"mov.b64 %x, %{space}; "
        body += f"atom{suffix}.{form} %d, [%x{place}], {values}; ld.{space}.b{width} %o2, [%{space}{place}];"
        if width == 64:
            body = body.replace("b64 %o2", "v2.b32 {%o2, %o3}")
        yield Operation(body, kind, [kind] * 3)
    for form, kind, lists in [
        ("acq_rel.global.add.v2.f32", "f32", "{%o0, %o1}, [%global], {%b, %c}"),
        ("global.add.noftz.v2.bf16x2", "bf16x2", "{%o0, %o1}, [%global], {%b, %c}"),
        ("global.add.noftz.v2.f16", "f16x2", "{%h0, %h1}, [%global], {%h1, %h0}"),
    ]:
        body = f"st.global.v2.b32 [%global], {{%a, %a}}; mov.b32 {{%h0, %h1}}, %b; atom.{form} {lists};"
        yield Operation(body + " ld.global.v2.b32 {%o2, %o3}, [%global]; mov.b32 %d, %o0;", kind, [kind] * 3)
    for space, kind in product(["global", "shared", "local"], ["s8", "u8", "s16", "u16"]):
        body = (
            f"st.{space}.b64 [%{space}], %a; and.b64 %b, %b, 6; add.s64 %x, %{space}, %b; ld.{space}.{kind} %d, [%x];"
        )
        yield Operation(body, "b32", ["b64", "b64"])
    for store, load in [("cg", "cg"), ("cs", "cs"), ("wt", "cv"), ("wb", "lu"), ("wb", "L1::no_allocate.L2::128B")]:
        body = f"st.global.{store}.v2.b32 [%global], {{%a, %b}}; ld.global.{load}.b64 %d, [%global];"
        yield Operation(body, "b64", ["b32", "b32"])
    for space, test in product(["global", "shared", "local"], ["global", "shared", "local", "const"]):
        yield Operation(f"cvta.{space}.u64 %x, %{space}; xor.b64 %x, %x, %zero; isspacep.{test} %d, %x;", "pred", [])
    for size, limit in [(4, ""), (8, ", %b"), (16, ""), (16, ", %b"), (16, ", %c")]:
        body = (
            f"st.global.v2.b64 [%global], {{%a, %a}}; st.shared.v2.b64 [%shared], {{1, 2}}; rem.u32 %b, %b, {size + 1};"
        )
        body += f" cp.async.ca.shared.global [%shared], [%global], {size}{limit}; cp.async.commit_group;"
        body += " cp.async.wait_group 0; ld.shared.v4.b32 {%o0, %o1, %o2, %o3}, [%shared];"
        yield Operation(body, "", ["b64", "u32", "pred"])
    body = "st.global.v2.b64 [%global], {%a, %b}; st.global.v2.b64 [%global+16], {%b, 7}; membar.gl;"
    for at in (0, 16):
        body += f" cp.async.cg.shared.global.L2::128B [%shared+{at}], [%global+{16 - at}], 16; cp.async.commit_group;"
    body += " cp.async.wait_group 1; ld.shared.v4.b32 {%o0, %o1, %o2, %o3}, [%shared];"
    yield Operation(body + " cp.async.wait_all; ld.shared.v4.b32 {%o4, %o5, %o6, %o7}, [%shared+16];", "", ["b64"] * 2)


def registers(prefix: str, count: int, first: int = 0) -> str:
    return "{" + ", ".join(f"%{prefix}{first + i}" for i in range(count)) + "}"


# Makes the words %t0 to %t23 from the inputs, finite in every floating format, and puts the first eight in memory.
SPREAD = "".join(
    f"mad.lo.u32 %t{i}, %a, {2654435761 * (i + 1) % 2**32}, %b; and.b32 %t{i}, %t{i}, 0xbbffbbff; " for i in range(24)
)
SPREAD += "".join(
    f"st.{space}.v4.b32 [%{space}+{4 * i}], {registers('t', 4, i)}; " for space in ["global", "shared"] for i in (0, 4)
)
SPREAD += "bar.sync 0; "


def tensor(name: str, body: str) -> Operation:
    return Operation(SPREAD + body, "", ["b32", "b32"], name=name)


def products() -> Iterator[Operation]:
    for form, a, b, c in [
        ("m16n8k16.row.col.f32.f16.f16.f32", 4, 2, 4),
        ("m16n8k16.row.col.f16.f16.f16.f16", 4, 2, 2),
        ("m16n8k8.row.col.f32.f16.f16.f32", 2, 1, 4),
        ("m16n8k16.row.col.f32.bf16.bf16.f32", 4, 2, 4),
        ("m16n8k8.row.col.f32.bf16.bf16.f32", 2, 1, 4),
        ("m16n8k8.row.col.f32.tf32.tf32.f32", 4, 2, 4),
        ("m16n8k4.row.col.f32.tf32.tf32.f32", 2, 1, 4),
        ("m16n8k32.row.col.satfinite.s32.s8.u8.s32", 4, 2, 4),
        ("m16n8k16.row.col.s32.u8.s8.s32", 2, 1, 4),
        ("m8n8k16.row.col.s32.s8.s8.s32", 1, 1, 2),
    ]:
        start = f"mma.sync.aligned.{form} {registers('o', c)}, {registers('t', a)}, {registers('t', b, 8)}, "
        yield tensor(form, f"{start}{registers('t', c, 16)}; {start}{registers('o', c)};")
    doubles = "".join(f"mov.b64 %w{i}, {registers('t', 2, 2 * i)}; " for i in range(4))
    unpack = "mov.b64 {%o0, %o1}, %w2; mov.b64 {%o2, %o3}, %w3;"
    form = "m8n8k4.row.col.f64.f64.f64.f64"
    yield tensor(form, f"{doubles}mma.sync.aligned.{form} {{%w2, %w3}}, {{%w0}}, {{%w1}}, {{%w2, %w3}}; {unpack}")
    for count, mode in product([1, 2, 4], ["", ".trans"]):
        form = f"matrix.sync.aligned.m8n8.x{count}{mode}.shared.b16"
        yield tensor("ld" + form, f"ld{form} {registers('o', count)}, [%shared+16];")
        body = f"st{form} [%shared], {registers('t', count, 8)}; bar.sync 0; "
        body += f"ld.shared.v4.b32 {registers('o', 4)}, [%shared];"
        yield tensor("st" + form, body)
    yield tensor("movmatrix", "movmatrix.sync.aligned.m8n8.trans.b16 %o0, %t0;")


def fragments() -> Iterator[Operation]:
    """A to D all lie on the block's 1,024 bytes. A fragment's layout is private, so only D's memory is compared."""
    shapes = [(16, 16, 16), (32, 8, 16), (8, 32, 16)]
    kinds = [
        (shape, *types)
        for shape in shapes
        for types in [("f16", "f32", "f32"), ("f16", "f16", "f16"), ("bf16", "f32", "f32"), ("s8", "s32", "s32")]
    ]
    kinds += [((16, 16, 16), "f16", "f32", "f16"), ((16, 16, 16), "f16", "f16", "f32")]
    kinds += [((16, 16, 8), "tf32", "f32", "f32"), ((8, 8, 4), "f64", "f64", "f64")]
    for ((m, n, k), factor, result, addend), (space, layout) in product(
        kinds, product(["global", "shared"], ["row", "col"])
    ):
        if factor == "s8" and n != 16 and (layout == "row") == (n == 8):
            continue  # a line of 8 bytes would break the alignment of the stride
        shape, prefix = f"m{m}n{n}k{k}", "w" if factor == "f64" else "t"

        def fragment(kind: str, elements: int, first: int, prefix: str = prefix) -> str:
            count = 8 if first < 16 and kind == "f16" else elements * min(bits_of(kind), 32) // 1024
            return registers(prefix, count, first)

        a, b, c, d = (
            fragment(factor, m * k, 0),
            fragment(factor, k * n, 8),
            fragment(addend, m * n, 16),
            fragment(result, m * n, 16),
        )
        access = f"sync.aligned.{layout}.{shape}.{space}"
        types = f"{result}.{addend}" if factor == "f16" else f"{result}.{factor}.{factor}.{addend}"
        body = f"sub.s64 %x, %{space}, %own; wmma.load.a.{access}.{factor} {a}, [%x];"
        body += f" wmma.load.b.{access}.{factor} {b}, [%x]; wmma.load.c.{access}.{addend} {c}, [%x];"
        body += f" wmma.mma.sync.aligned.{layout}.{layout}.{shape}.{types} {d}, {a}, {b}, {c};"
        body += f" bar.sync 0; wmma.store.d.{access}.{result} [%x], {d}; bar.sync 0;"
        body += "".join(f" ld.{space}.v4.b32 {registers('o', 4, i)}, [%{space}+{4 * i}];" for i in (0, 4))
        yield tensor(f"wmma.{access}.{types}", body)


def sweeps() -> Iterator[Operation]:
    """Each thread folds 2^18 results into one word. With 2^14 threads, that is every float for one operand."""
    forms = [
        f"{name}.{rounding}{flush}.f32"
        for name in ["div", "rcp", "sqrt"]
        for rounding in ROUNDINGS
        for flush in FLUSHES
    ]
    forms += [f"{name}.{rounding}.f64" for name in ["div", "rcp", "sqrt"] for rounding in ROUNDINGS]
    forms += [f"{name}.{kind}" for name in ["div", "rem"] for kind in INTEGERS[2:]] + ["rsqrt.approx.f64"]
    for form in forms:
        width = bits_of(form.split(".")[-1])
        top, bottom = ("%t1", "%t0") if width == 32 else ("%w1", "%w0")
        body = "shl.b32 %t0, %thread, 18; again: mad.lo.u64 %a, %a, 6364136223846793005, 1442695040888963407; "
        body += "mov.b64 {%t2, %t1}, %a; mul.lo.u64 %w1, %a, %a; mov.b64 %w0, {%t1, %t0}; "
        if form[-3] != "f" and width == 64:
            body += "and.b32 %t2, %t1, 63; shr.u64 %w0, %w0, %t2; max.u64 %w0, %w0, 1; "
        body += f"{form} {top}, {top + ', ' if form[:3] in ('div', 'rem') else ''}{bottom}; "
        body += "cvt.u64.u32 %w1, %t1; " if width == 32 else ""
        body += "mad.lo.u64 %d, %d, 31, %w1; add.u32 %t0, %t0, 1; "
        body += "and.b32 %t2, %t0, 0x3ffff; setp.ne.u32 %p, %t2, 0; @%p bra again;"
        yield Operation("mov.b64 %d, 0; " + body, "b64", ["b64"], True, f"sweep of {form}")


def bits_of(kind: str) -> int:
    if kind in ("pred", "count"):
        return 32
    return 32 if kind.endswith("x2") else int(kind.lstrip("bfstu"))


def operations() -> list[Operation]:
    families = [
        integers,
        bits,
        carries,
        packed,
        floats,
        halves,
        conversions,
        warps,
        memory,
        products,
        fragments,
        sweeps,
    ]
    return [operation for family in families for operation in family()]
