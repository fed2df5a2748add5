"""Prints from each block of a Pallas kernel, which Mosaic GPU compiles."""

import jax
import jax.numpy as jnp
from jax.experimental import pallas as pl
from jax.experimental.pallas import mosaic_gpu as plgpu


@plgpu.kernel(out_type=jax.ShapeDtypeStruct((3, 128), jnp.float32), grid=(3,), grid_names=("row",))
def fill(out):
    row = jax.lax.axis_index("row")
    pl.debug_print("filling row {}", row)
    out[row] = jnp.ones(128, jnp.float32)


fill().block_until_ready()
