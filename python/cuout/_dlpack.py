"""Reads the description of an array from a DLPack capsule, and keeps the array alive until a stream has used it."""

import collections
import ctypes
import threading
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p, py_object
from typing import Any

from ._driver import find_driver

LEGACY_STREAM = 1
_CUDA, _CUDA_HOST, _CUDA_MANAGED = 2, 3, 13
_EVENT_DISABLE_TIMING = 2
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_WHOLE_NAMES = {6: "bool", 10: "float8_e4m3fn", 12: "float8_e5m2"}


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )

    def dtype_name(self) -> str:
        name = _WHOLE_NAMES.get(self.code) or f"{_KINDS.get(self.code, f'DLPack type {self.code} of ')}{self.bits}"
        return name if self.lanes == 1 else f"{name}x{self.lanes}"


_pointer_in = ctypes.PYFUNCTYPE(POINTER(DLTensor), py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))

_in_use: collections.deque[tuple[c_void_p, object]] = collections.deque()
_lock = threading.Lock()


def is_on_gpu(array: Any) -> bool:
    return array.__dlpack_device__()[0] in (_CUDA, _CUDA_HOST, _CUDA_MANAGED)


def is_capturing(stream: int) -> bool:
    status = c_int32()
    return not find_driver().cuStreamIsCapturing(c_void_p(stream), byref(status)) and bool(status)


def export(array: Any, stream: int) -> tuple[object, DLTensor]:
    """Makes `stream` wait for the array's own work. Returns a capsule that owns the array, and its description."""
    capsule = array.__dlpack__(stream=stream)
    return capsule, _pointer_in(capsule, b"dltensor").contents


def keep_until_passed(owner: object, device: int, stream: int) -> None:
    """Holds `owner` until a later call finds that `stream` has passed this point. Its framework does not know."""
    cuda, event, context = find_driver(), c_void_p(), c_void_p()
    with _lock:
        while _in_use and not cuda.cuEventQuery(_in_use[0][0]):
            cuda.cuEventDestroy_v2(_in_use.popleft()[0])
        cuda.cuDevicePrimaryCtxRetain(byref(context), device)
        cuda.cuCtxPushCurrent_v2(context)
        cuda.cuEventCreate(byref(event), _EVENT_DISABLE_TIMING)
        cuda.cuEventRecord(event, c_void_p(stream))
        cuda.cuCtxPopCurrent_v2(byref(context))
        cuda.cuDevicePrimaryCtxRelease_v2(device)
        _in_use.append((event, owner))
