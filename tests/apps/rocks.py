"""Small porous samples, as arrays (z, y, x) that are true in the solid."""

import numpy as np
from scipy.ndimage import gaussian_filter


def blobs(shape, porosity, width, seed=1):
    """Smoothed noise, which is periodic."""
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=shape), width, mode="wrap")
    return noise > np.quantile(noise, porosity)


def layered(shape):
    solid = blobs(shape, 0.7, 3)
    solid[..., 9:15] = blobs(shape, 0.3, 0.8)[..., 9:15]
    return solid


def fractured(shape):
    z, y, x = np.indices(shape)
    return blobs(shape, 0.12, 1) & (abs(z - 6 - 0.4 * x - 2 * np.sin(y / 3)) > 2)


def pinhole(shape):
    solid = np.zeros(shape, bool)
    solid[..., 10:13] = True
    solid[7:9, 5:7] = False
    return solid


def image_job(job, solid, ranks=1, app="lbm"):
    """One that names the image in place of a deck."""
    case = job(app, "", ranks)
    case.deck = case.deck.with_name("rock.npy")
    np.save(case.deck, solid)
    return case


def periodic(axes="xyz"):
    return [f"boundary.{axis}{side}.type=periodic" for axis in axes for side in ("min", "max")]
