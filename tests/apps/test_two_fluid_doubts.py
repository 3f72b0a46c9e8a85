"""What a deck with two fluids is told: its numbers, refusals and warnings."""

import re

import pytest
from rocks import periodic
from test_two_fluids import DROP

DRIVEN = [*periodic("x"), "fluid.acceleration=[1e-6, 0]", "second_fluid.saturation=0.3"]


def test_check_prints_the_dimensionless_numbers(job):
    keys = "fluid.gravity=[0, -1e-5]", "reference={length=20, velocity=0.01}"
    told = job("lbm", DROP).run("--check", *keys).stdout
    assert "Bond 0.36, capillary 0.05, Weber 0.2, Ohnesorge 0.1118, Reynolds 4," in told


@pytest.mark.parametrize("step", ["lbm.tau=0.9", "lbm.lattice_velocity=0.05"])
@pytest.mark.parametrize(
    ("cause", "keys"),
    [("tension", ["second_fluid.tension=1"]), ("gravity", ["fluid.gravity=[0, -2e-3]"])],
)
def test_an_unstable_step_is_refused_with_one_that_works(job, step, cause, keys):
    case = job("lbm", DROP)
    keys = [*keys, "reference.velocity=0.02"]
    told = case.run(*keys, step, status=2).stderr
    assert f"the {cause} allows at most" in told
    case.run(*keys, step.split("=")[0] + "=" + re.search(r"set it to ([\d.]+\d)", told)[1])
    assert case.summary()["status"] == "finished"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["precision=half"], "precision"),
        (["heat.diffusivity=1"], "heat"),
        (["average.start=0"], "average"),
        (["lbm.collision=cumulant"], "lbm.collision"),
        (["lbm.walls=curved"], "staircase"),
        (["lbm.mode=permeability"], "second_fluid"),
        (["fluid.viscosity=0.1 + shear_rate"], "give one number"),
        (["fluid.acceleration=['1e-6 * y', 0]"], "on t alone"),
        (["boundary.xmax.type=outflow"], 'use "pressure"'),
        (["geometry=[{shape='sphere', center=[9, 9], radius=7, density=2}]"], "keep it at rest"),
        (["output.vorticity=true"], "output.vorticity"),
        (["second_fluid.contact_angle=10"], "from 30 to 150"),
        (["boundary.ymin.contact_angle=170"], "from 30 to 150"),
        (["boundary.ymin={type='slip', contact_angle=60}"], "boundary.ymin.contact_angle"),
        (["boundary.ymin.fraction=1"], "boundary.ymin.fraction"),
        (["boundary.xmin={type='pressure', fraction='y'}"], "between 0 and 1"),
        (["second_fluid.saturation=1.5"], "from 0 to 1"),
        (["second_fluid.initial=sqrt(x - 9)"], "second_fluid.initial"),
        (["second_fluid={density=1, viscosity=0.1}"], "second_fluid.tension"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(job, keys, message):
    case = job("lbm", DROP)
    assert message in case.run(*keys, status=2).stderr
    assert not case.out.exists()


def test_one_fluid_takes_no_contact_angle(job):
    assert "contact_angle" in job("lbm").run("geometry.0.contact_angle=60", status=2).stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["second_fluid.initial=3.5 - sqrt((x - 30)^2 + (y - 26)^2)"], "radius under 5 cells"),
        (["second_fluid.initial=sqrt((x - 30)^2 + (y - 26)^2) - 3"], "radius under 5 cells"),
        (["second_fluid.initial=x - 100"], "positive in no cell"),
        (["fluid.density=1e-4"], "ratio of the densities"),
        (["second_fluid.initial=1", "second_fluid.saturation=0.5"], "is not met"),
        (
            [*DRIVEN, "domain.cells=[32, 16]"],
            "may not be steady",
        ),
        (
            [
                "second_fluid.density=1e-4",
                "second_fluid.tension=1e-4",
                "boundary={xmin={type='pressure', pressure='1e-7 * t'}}",
            ],
            "its stiffness on the lattice",
        ),
    ],
)
def test_a_doubt_gets_a_warning(job, keys, message):
    assert message in job("lbm", DROP).run("time.steps=200", *keys).stderr


def test_pores_without_a_way_through_have_no_relative_permeability(job):
    wall = "geometry=[{shape='box', min=[50, -1], max=[54, 49]}]"
    assert "no path" in job("lbm", DROP).run(*DRIVEN, wall, status=2).stderr
