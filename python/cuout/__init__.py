"""Standard output for CUDA kernels: collects what they print, and gives them a place to send text and records."""

from ._attach import attach
from ._capture import Capture, capture
from ._dump import dump
from ._files import read, read_records
from ._library import Error, LossWarning, include_dir, library_dir
from ._message import Message
from ._notebook import load_ipython_extension, unload_ipython_extension
from ._records import Records, records
from ._redirect import Redirect, redirect
from ._site import Site
from ._table import table
from ._tensors import tensors
from ._timeline import set_notes, set_timeline, spans
from ._where import where

__all__ = [
    "Capture",
    "Error",
    "LossWarning",
    "Message",
    "Records",
    "Redirect",
    "Site",
    "attach",
    "capture",
    "dump",
    "include_dir",
    "library_dir",
    "load_ipython_extension",
    "read",
    "read_records",
    "records",
    "redirect",
    "set_notes",
    "set_timeline",
    "spans",
    "table",
    "tensors",
    "unload_ipython_extension",
    "where",
]
