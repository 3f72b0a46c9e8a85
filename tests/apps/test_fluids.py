"""Viscosity laws, forces that vary, waveforms, and starts from a snapshot."""

import numpy as np
import pytest
from meshes import with_files
from scipy.integrate import quad
from scipy.optimize import brentq

SLIT = """
    domain = { cells = [2, 32], origin = [0, -16] }
    boundary = { xmin.type = "periodic", xmax.type = "periodic" }
    fluid = { viscosity = 0.1, acceleration = [1e-5, 0] }
    reference.velocity = 0.01
    lbm.tau = 0.8
    probe = [{ name = "mid", at = [1, 0.5] }]
    time.end = 30000
"""
LAWS = {
    "0.02 + 0.18 * (1 + (2000 * shear_rate)^2)^(-0.3)": lambda s: 0.02
    + 0.18 * (1 + (2000 * s) ** 2) ** -0.3,
    "0.05 + 5e-5 * (1 - exp(-1e5 * shear_rate)) / shear_rate": lambda s: 0.05
    - 5e-5 * np.expm1(-1e5 * s) / s,
}


@pytest.mark.parametrize("law", LAWS, ids=["Carreau", "Bingham"])
@pytest.mark.parametrize("keys", ["precision=single", "lbm.collision=cumulant"])
def test_a_slit_has_the_speed_that_quadrature_gives(job, law, keys):
    def shear_rate(y):
        return brentq(lambda rate: rate * LAWS[law](rate) - 1e-5 * y, 1e-15, 1, xtol=1e-15)

    case = job("lbm", SLIT)
    assert case.run(f"fluid.viscosity={law}", keys).stderr == ""
    speed = case.summary()["probes"]["mid"]["velocity"][0]
    assert speed == pytest.approx(quad(shear_rate, 0.5, 16)[0], rel=0.01)
    assert case.last()["viscosity"][0, 28, 0] == pytest.approx(
        LAWS[law](shear_rate(12.5)), rel=0.01
    )
    assert case.summary()["permeability"] is None


@pytest.mark.parametrize(
    ("law", "cause"),
    [("0.1 + y", "may use shear_rate"), ("0.1 - shear_rate", "fall"), ("-shear_rate", "above 0")],
)
def test_a_bad_law_is_named(job, law, cause):
    assert cause in job("lbm", SLIT).run(f"fluid.viscosity={law}", status=2).stderr


@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_a_force_of_place_and_time_drives_its_own_wave(job, collision):
    case = job("lbm", SLIT)
    force = "fluid.acceleration=['1e-5 * cos(pi * y / 32) * exp(-t / 3000)', 0]"
    case.run(force, "time.end=2000", f"lbm.collision={collision}")
    decay = 0.1 * (np.pi / 32) ** 2
    size = 1e-5 * (np.exp(-2 / 3) - np.exp(-2000 * decay)) / (decay - 1 / 3000)
    wanted = size * np.cos(np.pi * (np.arange(32) - 15.5) / 32)
    assert case.last()["velocity"][0, :, 0, 0] == pytest.approx(wanted, abs=3e-3 * size)


HELD = """
    domain.cells = [4]
    material.diffusivity = 0.01
    waveform = [{ name = "pulse", file = "pulse.csv" }]
    boundary.xmin = { type = "value", value = "1 + pulse(t)" }
    probe = [{ name = "face", at = [0] }]
    time = { dt = 0.5, end = 20 }
    output.report_every = 1
"""


@pytest.mark.parametrize(
    ("table", "keys"),
    [
        (b"1,5\n2,7\n3,-1\n4,0\n5,2\n", []),
        (
            b"\xef\xbb\xbftime [s];flow\r\n1,0;5\r\n2,0;7\r\n3,0;-1\r\n4,0;0\r\n5,0;2\r\n",
            [],
        ),
        (b"q p t\n5 0 1\n7 0 2\n-1 0 3\n0 0 4\n2 0 5\n", ["waveform.0.columns=['t', 'q']"]),
        (b"q,Time (s)\n5,1\n7,2\n-1,3\n0,4\n2,5\n", []),
    ],
    ids=["bare", "spreadsheet", "chosen", "swapped"],
)
@pytest.mark.parametrize("period", [None, 6])
def test_a_waveform_is_interpolated_and_repeated(job, table, keys, period):
    case = with_files(job("diffusion", HELD), {"pulse.csv": table})
    assert case.run(*keys, f"waveform.0.period={period or ''}").stderr == ""
    time, value = ([float(row[k]) for row in case.history()] for k in ("time", "face.value"))
    assert value == pytest.approx(
        1 + np.interp(time, [1, 2, 3, 4, 5], [5, 7, -1, 0, 2], period=period)
    )


def test_a_bad_waveform_is_named(job):
    case = with_files(job("diffusion", HELD), {"pulse.csv": b"0,1\n400,2\n300,1\n"})
    assert "goes back from the time 400 to 300" in case.run(status=2).stderr
    with_files(case, {"pulse.csv": b"0,1\n400,2\n800,1\n"})
    assert "check their unit" in case.run("waveform.0.period=0.8").stderr


@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_a_start_from_a_coarser_snapshot_is_near_the_answer(job, collision):
    coarse, fine = job("lbm", SLIT), job("lbm", SLIT)
    coarse.run("domain.cells=[1, 16]", "domain.spacing=2")
    start = f"fluid.initial_file={coarse.out}", f"lbm.collision={collision}"
    assert fine.run(*start, "time.end=50", "output.checkpoint_every=20").stderr == ""
    wanted = 1e-5 / 0.2 * (16**2 - (np.arange(32) - 15.5) ** 2)
    assert fine.last()["velocity"][0, :, 0, 0] == pytest.approx(wanted, abs=0.02 * wanted.max())
    assert (
        "little or none"
        in job("lbm", SLIT).run(*start, "domain.origin=[0, -16000]", "probe=", status=2).stderr
    )
    assert (
        "no snapshot"
        in fine.run(
            f"fluid.initial_file={fine.files('checkpoint_*')[0]}", "--force", status=2
        ).stderr
    )
    coarse.files("fields_*.h5")[0].unlink()
    fine.run(*start, "time.end=60", "--restart")
