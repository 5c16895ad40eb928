"""What compiled loops need from outside numba: raw memory, and the C libraries inside pysam and deflate."""

import ctypes
from collections.abc import Callable
from importlib import import_module
from typing import Any, cast

import llvmlite.binding
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

HTSLIB = ctypes.CDLL(import_module("pysam.libchtslib").__file__)
LIBDEFLATE = ctypes.CDLL(import_module("deflate._deflate").__file__)


def c_function(library: ctypes.CDLL, name: str, returns_int: bool, arguments: int) -> Callable[..., int]:
    """A C function for kernels to call, with word-sized arguments. Linking by name keeps the kernels cacheable."""
    llvmlite.binding.add_symbol(f"cnvlet_{name}", ctypes.cast(getattr(library, name), ctypes.c_void_p).value)
    signature = (types.int32 if returns_int else types.intp)(*[types.intp] * arguments)
    return cast(Callable[..., int], types.ExternalFunction(f"cnvlet_{name}", signature))


def _loader(number: Any) -> Callable[[int], int]:
    """A function that reads an integer at any address, aligned or not. It checks no bounds: its callers must."""

    def load(_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            pointer = builder.inttoptr(arguments[0], context.get_value_type(number).as_pointer())
            return context.cast(builder, builder.load(pointer, align=1), number, types.int64)

        return types.int64(types.int64), generate

    return cast(Callable[[int], int], intrinsic(load))


def _copy(_context: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        to, origin = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memcpy(builder, to, origin, arguments[2], 1)
        return context.get_dummy_value()

    return types.void(types.int64, types.int64, types.int64), generate


def _prefetch(_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        for_reading, keep_close, is_data = (cgutils.int32_t(value) for value in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), for_reading, keep_close, is_data])
        return context.get_dummy_value()

    return types.void(types.int64), generate


# Asks the processor to fetch memory that will soon be read. Any address is safe.
prefetch = cast(Callable[[int], None], intrinsic(_prefetch))
u8_at = _loader(types.uint8)
u16_at = _loader(types.uint16)
u32_at = _loader(types.uint32)
i32_at = _loader(types.int32)
i64_at = _loader(types.int64)
copy_bytes = cast(Callable[[int, int, int], None], intrinsic(_copy))
