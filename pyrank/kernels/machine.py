"""Single machine instructions that numba has no name for."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# Multiplying by the golden ratio, in 64 bits, spreads a key over a hash table.
MIX = -0x61C8864680B583EB

_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _instruction(result: Any, arguments: list[Any], emit: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *values)

    def one(typing_context: Any, first: Any) -> Any:
        return result(*arguments), generate

    def three(typing_context: Any, first: Any, second: Any, third: Any) -> Any:
        return result(*arguments), generate

    return intrinsic(one if len(arguments) == 1 else three)


def _load(builder: Any, address: Any, machine_type: Any) -> Any:
    return builder.load(builder.inttoptr(address, machine_type.as_pointer()), align=1)


def _nonzero_bits(builder: Any, address: Any) -> Any:
    flags = _load(builder, address, ir.VectorType(_BYTE, 64))
    return builder.bitcast(builder.icmp_unsigned("!=", flags, flags.type(None)), _LONG)


def _store_offset(builder: Any, address: Any, packed: Any, offset: Any) -> Any:
    ints = ir.VectorType(_INT, 8)
    offsets = builder.insert_element(ints(None), offset, _INT(0))
    offsets = builder.shuffle_vector(offsets, offsets, ints(None))
    widened = builder.zext(builder.bitcast(packed, ir.VectorType(_BYTE, 8)), ints)
    builder.store(builder.add(widened, offsets), builder.inttoptr(address, ints.as_pointer()), 1)
    return address


def _prefetch(builder: Any, address: Any) -> Any:
    pointer = builder.inttoptr(address, _BYTE.as_pointer())
    shape = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])
    return address


def _pointer(element: Any, machine_type: Any) -> Any:
    return _instruction(
        types.CPointer(element),
        [types.int64],
        lambda builder, address: builder.inttoptr(address, machine_type.as_pointer()),
    )


# Start fetching an address into the cache.
prefetch = _instruction(types.int64, [types.int64], _prefetch)

# The eight bytes at an address, which need not be aligned.
load_eight = _instruction(
    types.int64, [types.int64], lambda builder, address: _load(builder, address, _LONG)
)

# A bit for each of the 64 bytes at an address, set if the byte is not 0.
nonzero_bits = _instruction(types.int64, [types.int64], _nonzero_bits)

# Add an offset to each of the eight bytes of an integer, and store them at an address as int32s.
store_offset = _instruction(types.int64, [types.int64, types.int64, types.int32], _store_offset)

trailing_zeros = _instruction(
    types.int64, [types.int64], lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0))
)
count_ones = _instruction(types.int64, [types.int64], lambda builder, bits: builder.ctpop(bits))

# The bits of a float32 as an integer, and back.
float_bits = _instruction(types.int32, [types.float32], lambda builder, x: builder.bitcast(x, _INT))
bits_float = _instruction(
    types.float32, [types.int32], lambda builder, bits: builder.bitcast(bits, ir.FloatType())
)

# The array at an address. Indexing it skips NumPy's test for a negative index.
bytes_at = _pointer(types.uint8, _BYTE)
unsigned_ints_at = _pointer(types.uint32, _INT)
ints_at = _pointer(types.int32, _INT)
longs_at = _pointer(types.int64, _LONG)
floats_at = _pointer(types.float64, ir.DoubleType())
