"""Short vectors for compiled code, and the two routines on them that the whole engine uses.

The engine's loops run over about a hundred numbers, and a loop that the compiler vectorises by itself spends
half of that time on getting in and out. So they step through `Lanes`: 128 bytes of an array, with NumPy's
arithmetic and comparisons. LLVM maps those to whatever registers the processor has.

Nothing checks bounds. An array's rows must be contiguous, and padded to a whole number of vectors.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable
from numpy.typing import NDArray

from alauc.learn.svm.jit import inline, jit

Array = NDArray[Any]

DOUBLES, SINGLES = 16, 32  # in a vector: two of the widest registers, so that two chains of steps overlap

# ------------------------------------------------------------------ the type and its operators


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _first_lanes(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    """A number in every lane. Lanes stay as they are."""
    if isinstance(kind, Lanes):
        return value
    empty, number = context.get_value_type(lanes)(None), context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes.count)(None))


def _llvm(builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
    """Call one of LLVM's own functions, which is named after the type of its last argument."""
    kind = values[-1].type
    count, element = (f"v{kind.count}", kind.element) if isinstance(kind, ir.VectorType) else ("", kind)
    signature = ir.FunctionType(result, [value.type for value in values])
    full_name = f"llvm.{name}.{count}{element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, signature, full_name)
    return builder.call(function, values, fastmath=flags)


def _define(operations: list[Any], build: Callable[..., Any], gives_mask: bool = False) -> None:
    """An operation on two vectors, or on a vector and a number."""

    def result(a: Any, b: Any) -> Any:
        lanes = _first_lanes(a, b)
        return Lanes(types.boolean, lanes.count) if lanes and gives_mask else lanes

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, pairs = _first_lanes(*signature.args), zip(values, signature.args, strict=True)
        return build(builder, *(_spread(context, builder, value, kind, lanes) for value, kind in pairs))

    for operation in operations:
        type_callable(operation)(lambda _: result)
        for kinds in [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)]:
            lower_builtin(operation, *kinds)(lower)


_FUSED = ("contract",)  # a product and a sum may become one step, but sums keep their order
_define([operator.add, operator.iadd], lambda b, x, y: b.fadd(x, y, flags=_FUSED))
_define([operator.sub, operator.isub], lambda b, x, y: b.fsub(x, y, flags=_FUSED))
_define([operator.mul, operator.imul], lambda b, x, y: b.fmul(x, y, flags=_FUSED))
_define([operator.truediv], lambda b, x, y: b.fdiv(x, y))
_define([operator.and_], lambda b, x, y: b.and_(x, y))
_define([operator.or_], lambda b, x, y: b.or_(x, y))
_define([operator.lt], lambda b, x, y: b.fcmp_ordered("<", x, y), gives_mask=True)
_define([operator.gt], lambda b, x, y: b.fcmp_ordered(">", x, y), gives_mask=True)

# ------------------------------------------------------------------ functions of vectors


intrinsic: Callable[..., Any] = extending.intrinsic  # callers leave out its function's first argument


def _lanes_of(array: Any) -> Lanes:
    return Lanes(array.dtype, 64 * DOUBLES // array.dtype.bitwidth)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: Lanes) -> Any:
    kind, index = signature.args[:2]
    is_pair = isinstance(index, types.BaseTuple)
    pairs = (
        zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True) if is_pair else [(values[1], index)]
    )
    indices = [context.cast(builder, value, own, types.intp) for value, own in pairs]
    array = context.make_array(kind)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, indices, wraparound=False)
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at array[index]."""
    lanes = _lanes_of(array)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, lanes), align=4)

    return lanes(array, index), lower


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return (types.none(array, index, lanes), lower) if lanes.dtype == array.dtype else None


@intrinsic
def full(_: Any, like: Any, number: Any) -> Any:
    """The number in every lane of a vector like this one, or like those of this array."""
    lanes = _first_lanes(like) or _lanes_of(like)
    return lanes(like, number), lambda c, b, _, values: _spread(c, b, values[1], number, lanes)


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    lanes = _first_lanes(yes, no)

    def lower(c: Any, b: Any, _: Any, values: Any) -> Any:
        return b.select(values[0], _spread(c, b, values[1], yes, lanes), _spread(c, b, values[2], no, lanes))

    return lanes(mask, yes, no), lower


@intrinsic
def magnitude(_: Any, x: Any) -> Any:
    return x(x), lambda c, b, _, values: _llvm(b, "fabs", values[0].type, *values)


def _reducer(name: str, start: float) -> Any:
    def reduce(_: Any, x: Any) -> Any:
        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            element = values[0].type.element
            return _llvm(builder, name, element, element(start), *values, flags=("reassoc",))

        return x.dtype(x), lower

    return intrinsic(reduce)


total, product = _reducer("vector.reduce.fadd", -0.0), _reducer("vector.reduce.fmul", 1.0)


@intrinsic
def least(_: Any, x: Any) -> Any:
    """No lane may be NaN."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _llvm(builder, "vector.reduce.fmin", values[0].type.element, *values, flags=("nnan",))

    return x.dtype(x), lower


@intrinsic
def tagged(_: Any, x: Any, first: Any, mask: Any) -> Any:
    """Doubles whose low bits, those of the mask, are first, first + 1, ... Then `least` finds an argmin."""

    def lower(c: Any, b: Any, _: Any, values: Any) -> Any:
        whole = Lanes(types.int64, x.count)
        kind = c.get_value_type(whole)
        index = b.add(_spread(c, b, values[1], first, whole), kind(list(range(x.count))))
        high = b.and_(b.bitcast(values[0], kind), b.not_(_spread(c, b, values[2], mask, whole)))
        return b.bitcast(b.or_(high, index), values[0].type)

    return x(x, first, mask), lower


@intrinsic
def _nearest(_: Any, x: Any) -> Any:
    return x(x), lambda c, b, _, values: _llvm(b, "rint", values[0].type, *values)


@intrinsic
def _doubled(_: Any, x: Any, times: Any) -> Any:
    """x × 2 ** times, by adding to its exponent."""
    lanes = _first_lanes(x)
    whole, shift = (types.int32, 23) if (lanes.dtype if lanes else x) == types.float32 else (types.int64, 52)

    def lower(c: Any, b: Any, _: Any, values: Any) -> Any:
        kind = c.get_value_type(Lanes(whole, lanes.count) if lanes else whole)
        exponent = b.shl(b.fptosi(values[1], kind), kind([shift] * lanes.count if lanes else shift))
        return b.bitcast(b.add(b.bitcast(values[0], kind), exponent), values[0].type)

    return x(x, times), lower


@inline
def smaller(a: Any, b: Any) -> Any:
    return where(a < b, a, b)


@inline
def larger(a: Any, b: Any) -> Any:
    return where(a > b, a, b)


# ------------------------------------------------------------------ routines

LOG2_E = 1.4426950408889634
DOUBLE_SERIES = tuple(np.cumprod([1.0, *(np.log(2) / np.arange(1, 13))]).tolist())  # of 2 ** r
SINGLE_SERIES = tuple(np.float32(term) for term in DOUBLE_SERIES[:7])


@inline
def exp2(x: Any, series: Any) -> Any:
    """2 ** x for a number or a vector, to the precision of the series. The result must not underflow."""
    k = _nearest(x)
    r = x - k
    value = r * series[-1] + series[-2]
    for i in range(len(series) - 3, -1, -1):
        value = value * r + series[i]
    return _doubled(value, k)


@inline
def power(x: float) -> float:
    """2 ** x. Unlike libm's, it vectorises."""
    return exp2(x if x > -200.0 else -200.0, DOUBLE_SERIES)


@inline
def single_power(x: Any) -> Any:
    floor = np.float32(-56)  # subnormal products are slow
    return exp2(x if x > floor else floor, SINGLE_SERIES)


@register_jitable
def padded(n: int, multiple: int) -> int:
    return (n + multiple - 1) // multiple * multiple


@jit
def aligned(flat: Array, height: int, width: int) -> Array:
    """Rows that start on a cache line, so that no vector spans two. `flat` needs a vector to spare."""
    start = -np.int64(flat.ctypes.data) % 64 // flat.itemsize
    return flat[start : start + height * width].reshape((height, width))


@jit
def scratch(height: int, width: int) -> Array:
    """Aligned rows of singles, for compiled code."""
    return aligned(np.empty(height * width + SINGLES, np.float32), height, width)


def empty(height: int, width: int, dtype: Any) -> Array:
    """Aligned rows. NumPy allocates them, since it asks for large pages."""
    return aligned(np.empty(height * width + SINGLES, dtype), height, width)


@inline
def _add_terms(sums: Any, packed: Array, used: Array, rows: Array, i: int, first: int, end: int) -> Any:
    a, b, c, d = sums
    for j in range(np.uintp(first), np.uintp(end)):
        row = load(rows, (used[j], i))
        a, b = a + packed[j, 0] * row, b + packed[j, 1] * row
        c, d = c + packed[j, 2] * row, d + packed[j, 3] * row
    return a, b, c, d


@jit
def combine(
    weights: Array, rows: Array, slots: Array, affine: Array, base: Array, out: Array, at: int, late: int
) -> None:
    """out[m, at:] = Σ_j weights[m, j] rows[slots[j]] + affine[m, 0] base + affine[m, 1], to base's length.

    Four rows of `out` are summed in registers, over the terms that any of them needs. Every sum is in the
    same order, which BLAS does not promise: the terms, with the constant before the last `late` of them,
    and then `base`. So equal columns give equal results. Keep that order, as stored trials hold picks
    that only rounding decided.
    """
    used, packed = np.empty(len(slots) + 1, np.intp), np.empty((len(slots) + 1, 4), out.dtype)
    last = len(weights) - 1
    for m0 in range(0, len(weights), 4):
        m1, m2, m3, count, early = min(m0 + 1, last), min(m0 + 2, last), min(m0 + 3, last), 0, 0
        for j in range(len(slots)):
            w0, w1, w2, w3 = weights[m0, j], weights[m1, j], weights[m2, j], weights[m3, j]
            used[count] = slots[j]
            packed[count, 0], packed[count, 1], packed[count, 2], packed[count, 3] = w0, w1, w2, w3
            count += (w0 != 0) | (w1 != 0) | (w2 != 0) | (w3 != 0)
            early = count if j < len(slots) - late else early
        for i in range(0, len(base), 8 * DOUBLES // out.itemsize):
            shared, zero = load(base, i), full(base, 0)
            a, b, c, d = _add_terms((zero, zero, zero, zero), packed, used, rows, i, 0, early)
            shifted = a + affine[m0, 1], b + affine[m1, 1], c + affine[m2, 1], d + affine[m3, 1]
            a, b, c, d = _add_terms(shifted, packed, used, rows, i, early, count)
            store(out, (m0, at + i), a + affine[m0, 0] * shared)
            store(out, (m1, at + i), b + affine[m1, 0] * shared)
            store(out, (m2, at + i), c + affine[m2, 0] * shared)
            store(out, (m3, at + i), d + affine[m3, 0] * shared)
