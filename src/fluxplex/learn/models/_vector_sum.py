"""A weighted sum of pieces of an array that stays in vector registers, for compiled kernels.

Numba's own loops store such a sum after every term. This one is written in LLVM's portable vectors.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16  # floats in a vector

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_intrinsic: Callable[[Callable], Any] = intrinsic(prefer_literal=True)


@_intrinsic
def add_terms(_: Any, vectors: Any, out: Any, source: Any, terms: Any) -> Any:
    """For v below the constant `vectors`, and each float of a vector, without checking bounds:

        out[to + v step] += Σ_k factors[row, k] source[start + v step + places[row, k]]

    `out` is (array, to, step), `source` is (array, start, step), and `terms` is (places, factors,
    row, count of k). The arrays are contiguous and counted as flat; `places` holds int32.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def unpacked(index: int) -> list[Any]:
            pairs = zip(
                signature.args[index], cgutils.unpack_tuple(builder, arguments[index]), strict=True
            )
            return [
                context.make_array(kind)(context, builder, x)
                if isinstance(kind, types.Array)
                else x
                for kind, x in pairs
            ]

        def addresses(array: Any, first: Any, step: Any) -> list[Any]:
            steps = (builder.mul(step, step.type(v)) for v in range(vectors.literal_value))
            return [builder.gep(array.data, [builder.add(first, offset)]) for offset in steps]

        def vector(address: Any) -> Any:
            return builder.bitcast(address, _VECTOR.as_pointer())

        targets, sources = addresses(*unpacked(1)), addresses(*unpacked(2))
        places, factors, row, count = unpacked(3)
        first = builder.mul(row, builder.extract_value(places.shape, 1))
        sums = [
            cgutils.alloca_once_value(builder, builder.load(vector(x), align=4)) for x in targets
        ]
        with cgutils.for_range(builder, count) as loop:
            k = builder.add(first, loop.index)
            place, factor = (builder.load(builder.gep(x.data, [k])) for x in (places, factors))
            factor = builder.insert_element(_VECTOR(ir.Undefined), factor, ir.IntType(32)(0))
            factor = builder.shuffle_vector(
                factor, factor, ir.VectorType(ir.IntType(32), LANES)(None)
            )
            for total, address in zip(sums, sources, strict=True):
                term = builder.load(vector(builder.gep(address, [place])), align=4)
                term = builder.fmul(factor, term, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for total, address in zip(sums, targets, strict=True):
            builder.store(builder.load(total), vector(address), align=4)

    return types.void(vectors, out, source, terms), generate
