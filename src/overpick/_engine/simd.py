"""A Numba type for eight 64-bit words, and bit instructions that Numba lacks.

LLVM maps the type to whatever vector registers the processor has. Each operation is written twice:
as a Python function, which says what it does and serves when the JIT is off, and as LLVM IR.
Vectors are kept end to end in flat `uint64` arrays.
"""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from overpick._engine.layout import WIDTH

Function = TypeVar("Function", bound=Callable[..., Any])
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)


class _Vector(types.Type):  # type: ignore[misc]
    pass


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _WORDS)


_VECTOR = _Vector("overpick.vector")


def _compiled_as(result: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """In compiled code, replace the function by the IR of `emit(builder, *arguments)`.

    Arrays reach `emit` as pointers to their data, and integers as 64 bits. The builder carries the
    processor's `features`.
    """

    def lowered(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def plain(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            return value if kind == _VECTOR else context.cast(builder, value, kind, types.int64)

        builder.features = context.codegen().magic_tuple()[2].split(",")
        value = emit(builder, *map(plain, signature.args, arguments))
        return context.get_dummy_value() if result == types.void else value

    def register(function: Function) -> Function:
        type_callable(function)(lambda _: wraps(function)(lambda *kinds: result))
        lower_builtin(function, types.VarArg(types.Any))(lowered)
        return function

    return register


def _broadcast(builder: Any, value: Any, vector: Any = _WORDS) -> Any:
    if value.type == vector:
        return value
    single = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), vector.count)(None))


def _address(builder: Any, data: Any, index: Any, vector: Any = _WORDS) -> Any:
    first = builder.mul(index, index.type(vector.count))
    return builder.bitcast(builder.gep(data, [first]), vector.as_pointer())


def _intrinsic(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _emit_load(builder: Any, data: Any, index: Any) -> Any:
    # Loops over vectors are short. Unrolled, they are slower both to compile and to run.
    builder.function.attributes.add("optsize")
    return builder.load(_address(builder, data, index), align=8)


@_compiled_as(_VECTOR, _emit_load)
def load(vectors: Any, index: Any) -> Any:
    return vectors[WIDTH * index : WIDTH * (index + 1)].copy()


@_compiled_as(types.void, lambda b, data, i, value: b.store(value, _address(b, data, i), align=8))
def store(vectors: Any, index: Any, value: Any) -> None:
    vectors[WIDTH * index : WIDTH * (index + 1)] = value


@_compiled_as(_VECTOR, _broadcast)
def splat(word: Any) -> Any:
    """A vector of copies of an integer; -1 sets every bit."""
    return np.full(WIDTH, int(word) % 2**64, np.uint64)


def _emit_load_listed(builder: Any, words: Any, entries: Any, index: Any) -> Any:
    offset = builder.zext(builder.load(builder.gep(entries, [index])), index.type)
    return builder.load(builder.bitcast(builder.gep(words, [offset]), _WORDS.as_pointer()), align=8)


@_compiled_as(_VECTOR, _emit_load_listed)
def load_listed(words: Any, entries: Any, index: Any) -> Any:
    """The vector that starts at word `entries[index]`."""
    return load(words[entries[index] :], 0)


def _ternary(truth_table: int, portable: Callable[..., Any]) -> Callable[..., Any]:
    """A function of three bits. AVX-512 does any in one instruction, which LLVM seldom finds."""

    def emit(builder: Any, *vectors: Any) -> Any:
        if "+avx512f" not in builder.features:
            return portable(builder, *vectors)
        table = ir.IntType(32)(truth_table)
        return _intrinsic(builder, "llvm.x86.avx512.pternlog.q.512", _WORDS, *vectors, table)

    return emit


@_compiled_as(_VECTOR, _ternary(0x96, lambda b, x, y, z: b.xor(x, b.xor(y, z))))
def parity(x: Any, y: Any, z: Any) -> Any:
    return x ^ y ^ z


@_compiled_as(
    _VECTOR, _ternary(0xE8, lambda b, x, y, z: b.or_(b.and_(x, b.xor(y, z)), b.and_(y, z)))
)
def majority(x: Any, y: Any, z: Any) -> Any:
    return x & (y ^ z) | y & z


@_compiled_as(types.int64, lambda b, word: b.ctpop(word))
def ones(word: Any) -> int:
    """The number of set bits in a word."""
    return int(word).bit_count()


@_compiled_as(_VECTOR, lambda b, v: _intrinsic(b, f"llvm.ctpop.v{WIDTH}i64", _WORDS, v))
def ones_in_each(vector: Any) -> Any:
    return np.bitwise_count(vector).astype(np.uint64)


def _emit_put_set_bits(
    builder: Any, target: Any, at: Any, word: Any, table: Any, first: Any
) -> Any:
    """List 32 bits at a time where one instruction can compress them, and else look up 8."""
    size = 32 if "+avx512vbmi2" in builder.features else 8
    entries = ir.VectorType(ir.IntType(16), size)
    firsts = _broadcast(builder, builder.trunc(first, entries.element), entries)
    for bit in range(0, 64, size):
        part = builder.and_(builder.lshr(word, word.type(bit)), word.type(2**size - 1))
        if size == 8:
            found = builder.load(_address(builder, table, part, entries), align=2)
        else:
            flags = builder.trunc(part, ir.IntType(size))
            flags = builder.bitcast(flags, ir.VectorType(ir.IntType(1), size))
            every, name = entries([WIDTH * i for i in range(size)]), "x86.avx512.mask.compress"
            found = _intrinsic(builder, f"llvm.{name}.v32i16", entries, every, every, flags)
        found = builder.add(found, builder.add(firsts, entries([WIDTH * bit] * size)))
        place = builder.bitcast(builder.gep(target, [at]), entries.as_pointer())
        builder.store(found, place, align=2)
        at = builder.add(at, builder.ctpop(part))
    return at


@_compiled_as(types.int64, _emit_put_set_bits)
def put_set_bits(target: Any, at: Any, word: Any, table: Any, first: Any) -> int:
    """Write `first + WIDTH * i` for each set bit `i` into a `uint16` array, and return the end.

    `table` has the same for each byte. Up to 32 entries past the end may be overwritten.
    """
    for bit in range(0, 64, 8):
        byte = int(word) >> bit & 255
        target[at : at + 8] = table[byte] + np.uint16(first + WIDTH * bit)
        at += byte.bit_count()
    return int(at)


def _define_operator(function: Any, instruction: str) -> None:
    """Give vectors a binary operator, whose right side may be a `uint64`."""

    def lowered(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        return getattr(builder, instruction)(left, _broadcast(builder, right))

    def typer(left: Any, right: Any) -> Any:
        return _VECTOR if left == _VECTOR and right in (_VECTOR, types.uint64) else None

    type_callable(function)(lambda _: typer)
    lower_builtin(function, _Vector, types.Any)(lowered)


for _function, _instruction in {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.floordiv: "udiv",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define_operator(_function, _instruction)

type_callable(operator.invert)(lambda _: lambda value: _VECTOR if value == _VECTOR else None)
lower_builtin(operator.invert, _Vector)(
    lambda context, builder, signature, values: builder.xor(values[0], _WORDS([-1] * WIDTH))
)
