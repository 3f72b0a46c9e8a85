"""Heat and dye in a flow that is stepped with them."""

import csv

import numpy as np
import pytest
from conftest import assert_same_bits, column, needs_mpi
from meshes import binary_stl, quads, with_files

# Between a hot wall and a cold one, the fluid rises and sinks in a cubic profile.
SLOT = """
    domain.cells = [32, 4]
    fluid = { viscosity = 0.1, gravity = [0, -1] }
    lbm.tau = 0.8
    heat = { diffusivity = 0.1, expansion = 1e-4, initial = 300.5 }
    time = { steps = 40000, steady = 1e-4 }
    line = [{ name = "across", from = [0.5, 2], to = [31.5, 2], points = 32 }]
    [boundary]
    xmin.heat.value = 301
    xmax.heat.value = 300
    ymin.type = "periodic"
    ymax.type = "periodic"
"""

# A heated pin on a plate with a contact, in a duct with eddies, buoyancy and a stirrer.
DUCT = """
    domain.cells = [36, 18, 14]
    fluid = { viscosity = 0.02, gravity = [0, 0, -1e-3] }
    reference.velocity = 0.04
    lbm = { tau = 0.56, smagorinsky = 0.15 }
    heat = { conductivity = 0.03, capacity = 2, expansion = 0.02, initial = 300 }
    contact = [{ between = ["pin", "plate"], resistance = 3 }]
    probe = [{ name = "wake", at = [22, 9, 6] }]
    output = { report_every = 10, surfaces = false }
    time.steps = 62
    [boundary]
    xmin = { type = "velocity", velocity = [0.04, 0, 0], heat.value = "300 + sin(t / 9)" }
    xmax.type = "pressure"
    ymin.heat = { type = "convection", h = 0.01, ambient = 299 }
    ymax.type = "slip"
    zmax.heat.flux = 0.002

    [[geometry]]
    name = "pin"
    shape = "cylinder"
    center = [14.2, 9.1, 5]
    radius = 3.1
    length = 8
    heat = { conductivity = 0.6, capacity = 1.5, power = 2 }

    [[geometry]]
    name = "plate"
    shape = "box"
    min = [8, 3, -1]
    max = [22, 15, 1.7]
    heat.conductivity = 0.3

    [[geometry]]
    name = "stirrer"
    shape = "box"
    min = [26, 5, 4]
    max = [28, 13, 10]
    motion.rotate = "0.3 * t"
"""
RADIATES = "boundary.ymin.heat.emissivity=1e-4"
VARIANTS = [(), ("precision=single", "lbm.collision=cumulant"), (RADIATES, "lbm.smagorinsky=0")]

CHANNEL = """
    domain.cells = [120, 24]
    fluid.viscosity = 0.05
    reference.velocity = 0.04
    lbm.tau = 0.65
    heat = { conductivity = 0.04, capacity = 2, initial = 300 }
    time = { steps = 60000, steady = 1e-4 }
    [boundary]
    xmin.type = "velocity"
    xmin.velocity = ["0.04 * y * (24 - y) / 96 * min(t / 500, 1)", 0]
    xmin.heat.value = 300
    xmax.type = "outflow"
"""


def along_line(case, name):
    with open(case.out / "lines.csv", newline="") as file:
        return np.array([float(row[name]) for row in csv.DictReader(file)])


@pytest.mark.parametrize("expansion", [1e-4, 1e-9])
@pytest.mark.parametrize(
    "solver",
    [
        (),
        ("lbm.collision=cumulant",),
        ("lbm.collision=cumulant", "domain.cells=[32, 4, 2]", "fluid.gravity=[0, -1, 0]"),
    ],
)
def test_even_a_weak_buoyancy_drives_a_slot_in_single_precision(job, solver, expansion):
    deck = SLOT
    if len(solver) > 1:
        deck = deck.replace(", 2]", ", 2, 1]") + "zmin.type = 'periodic'\nzmax.type = 'periodic'"
    case = job("lbm", deck)
    assert case.run("precision=single", f"heat.expansion={expansion}", *solver).stderr == ""
    x = (np.arange(32) + 0.5) / 32
    speed = expansion * 32**2 / (12 * 0.1) * x * (1 - x) * (1 - 2 * x)
    assert along_line(case, "uy") == pytest.approx(speed, abs=0.01 * speed.max())
    assert along_line(case, "temperature") == pytest.approx(301 - x, abs=2e-4)


def test_buoyancy_adds_to_an_acceleration_that_is_a_formula(job):
    case = job("lbm", SLOT)
    case.run("fluid.acceleration=[0, '-1e-4 * (0.5 - x / 32) * min(t / 100, 1) + 1e-6']")
    x = np.arange(32) + 0.5
    assert along_line(case, "uy") == pytest.approx(5e-6 * x * (32 - x), rel=2e-3)


def test_check_prints_the_numbers_and_the_limits(job):
    said = job("lbm", SLOT).run("--check", "reference.velocity=0.05", "heat.diffusivity=0.2").stdout
    assert "Prandtl number 0.5, Rayleigh number 163.84 on length 32 and a difference of 1" in said
    assert "diffusion limits a part to 1, and the speed 0.05 to 10" in said


def test_layers_that_the_grid_misses_are_warned_of(job):
    assert "about 0.5 cells thick" in job("lbm", SLOT).run("--check", "heat.expansion=5.12").stderr


def test_a_still_fluid_conducts_as_in_kernos_diffusion(job):
    scene = """
        domain.cells = [20, 16]
        probe = [{ name = "p", at = [9, 8] }]
        contact = [{ between = ["a", "background"], resistance = 2 }]
        time.steps = 50
    """
    shape = "name = 'a', shape = 'sphere', center = [9.3, 8.1], radius = 4.2"
    solid = "conductivity = 0.1, capacity = 3, power = 1"
    solid += ", melting = { range = [1.1, 1.2], latent_heat = 1 }"
    face = "{ type = 'convection', h = 0.1, ambient = '2 + t / 50' }"
    alone = job(
        "diffusion",
        f"""{scene}
        time.dt = 1
        material = {{ conductivity = 0.05, capacity = 2 }}
        initial.value = 1
        advection.velocity = [0, 0]
        boundary.xmin = {face}
        geometry = [{{ {shape}, {solid} }}]""",
    )
    both = job(
        "lbm",
        f"""{scene}
        fluid.viscosity = 0.1
        lbm.tau = 0.8
        heat = {{ conductivity = 0.05, capacity = 2, initial = 1, every = 1 }}
        boundary.xmin.heat = {face}
        geometry = [{{ {shape}, heat = {{ {solid} }} }}]""",
    )
    alone.run()
    both.run()
    assert both.last()["temperature"] == pytest.approx(alone.last()["value"], rel=1e-12)
    got, wanted = both.summary(), alone.summary()
    assert got["probes"]["p"]["temperature"] == pytest.approx(wanted["probes"]["p"]["value"])
    assert got["heat"]["bodies"]["a"] == pytest.approx(wanted["bodies"]["a"])
    assert got["heat"]["melted"] == pytest.approx(wanted["melted"]) and wanted["melted"] > 1


def test_a_heated_slit_has_its_nusselt_number(job):
    case = job("lbm", CHANNEL)
    case.run(
        "boundary.ymin.heat.flux=0.01", "boundary.ymax.heat.flux=0.01", "heat.conductivity=0.1"
    )
    fields = case.last()
    speed, value = fields["velocity"][0, :, 80, 0], fields["temperature"][0, :, 80]
    wall = value[0] + 0.01 * 0.5 / 0.1
    assert 0.01 * 48 / 0.1 / (wall - np.average(value, weights=speed)) == pytest.approx(
        8.235, rel=0.01
    )


@pytest.mark.parametrize("surfaces", ["curved", "staircase"])
def test_a_body_s_power_leaves_with_the_flow(job, surfaces):
    pin = "[[geometry]]\nshape = 'sphere'\ncenter = [30.2, 11.3]\nradius = 5\nheat.power = 3"
    case = job("lbm", CHANNEL + pin)
    assert case.run(f"heat.surfaces={surfaces}").stderr == ""
    heat = case.summary()["heat"]
    inlet, outlet = heat["faces"]["xmin"], heat["faces"]["xmax"]
    assert inlet["flow"] + outlet["flow"] == pytest.approx(-3, rel=1e-3)
    assert outlet["value"] - 300 == pytest.approx(3 / (2 * 0.96), rel=5e-3)
    assert abs(heat["balance"]["storage"]) < 3e-3 and abs(heat["balance"]["error"]) < 1e-9


STIRRED = """
    domain = { cells = [48, 48], origin = -24 }
    fluid.viscosity = 0.002
    lbm = { tau = 0.506, collision = "cumulant" }
    heat = { diffusivity = 1e-5, initial = "x > 6 && y > 0" }
    time.steps = 3001
    output.surfaces = false
    geometry = [
      { shape = "box", min = [-12, -1, 0], max = [12, 1, 0], motion.rotate = "0.3 * t" },
      { shape = "sphere", center = [0, 0], radius = 23.3, invert = true },
      { shape = "box", min = [17, -1], max = [24, 1] },
    ]
"""


@pytest.mark.parametrize("keys", [(), ("lbm.smagorinsky=0.15",), ("heat.surfaces=staircase",)])
def test_a_stirred_dye_keeps_its_total_and_its_bounds(job, keys):
    case = job("lbm", STIRRED)
    assert case.run(*keys).stderr == ""
    total = column(case, "heat.total")
    assert total == pytest.approx(total[0], rel=1e-5)
    assert column(case, "heat.min").min() >= 0 and column(case, "heat.max").max() <= 1
    assert case.last()["temperature"][0, :, :20].max() > 0.3


def test_what_is_stored_is_what_has_come_in_at_any_step(job):
    case = job("lbm", SLOT.replace("xmin.heat.value = 301", "xmin.heat.flux = 0.01"))
    case.deck.write_text(case.deck.read_text().replace("xmax.heat.value = 300", ""))
    case.run("time.steps=23", "output.report_every=1")
    assert column(case, "heat.stored") - 300.5 * 128 == pytest.approx(
        0.04 * np.arange(24), abs=1e-8
    )


def test_eddies_diffuse_as_smagorinsky_has_it(job):
    case = job("lbm", SLOT.replace("expansion = 1e-4, ", "").replace(", gravity = [0, -1]", ""))
    case.run("boundary.xmax.velocity=[0, 0.1]", "lbm.smagorinsky=2", "heat.turbulent_prandtl=0.5")
    # A cell on a wall sees only half the shear.
    eddies = 2**2 * 0.1 / 32 / 0.5
    resistance = 30 / (0.1 + eddies) + 2 / (0.1 + eddies / 2)
    assert case.summary()["heat"]["faces"]["xmin"]["flow"] == pytest.approx(
        4 / resistance, rel=2e-3
    )


def test_dye_stays_on_its_side_of_a_sheet(job):
    deck = """
        domain.cells = [16, 12, 12]
        fluid.viscosity = 0.1
        lbm.tau = 0.8
        boundary.zmax.velocity = [0, 0.05, 0]
        heat = { diffusivity = 0.1, initial = "x < 5" }
        geometry = [{ shape = "mesh", file = "sheet.stl", sheet = true }]
        time.steps = 300
    """
    sheet = quads([[7.9, -1, -1], [8.9, 13, -1], [8.9, 13, 13], [7.9, -1, 13]])
    case = with_files(job("lbm", deck), {"sheet.stl": binary_stl(sheet)})
    case.run()
    dye = case.last()["temperature"]
    assert dye[:, :, 6].min() > 0.3 and dye[:, :, 9:].max() == 0


@pytest.mark.parametrize("variant", VARIANTS)
def test_neither_reports_nor_a_restart_change_a_bit(job, variant):
    whole, parts = job("lbm", DUCT), job("lbm", DUCT)
    assert whole.run(*variant).stderr == ""
    parts.run(*variant, "time.steps=27", "output.checkpoint_every=1000", "output.report_every=3")
    parts.run(*variant, "--restart")
    assert_same_bits(parts.last(), whole.last())
    assert parts.summary()["heat"] == whole.summary()["heat"]
    assert parts.history()[-1] == whole.history()[-1]


@needs_mpi
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("ranks", [[2, 2, 1], [1, 1, 3]])
def test_ranks_agree_to_rounding(job, variant, ranks):
    alone, shared = job("lbm", DUCT), job("lbm", DUCT, ranks=np.prod(ranks))
    alone.run(*variant)
    shared.run(*variant, f"domain.ranks={ranks}", "time.steps=27", "output.checkpoint_every=1000")
    shared.run(*variant, f"domain.ranks={ranks}", "--restart")
    error = 1e-4 if "precision=single" in variant else 1e-11
    for name in ("temperature", "velocity"):
        assert shared.last()[name] == pytest.approx(alone.last()[name], abs=error)


def test_a_flow_that_diverges_is_named_as_the_cause(job):
    case = job("lbm", SLOT)
    done = case.run("heat.expansion=1", "fluid.gravity=[1, -1]", status=1)
    assert "where the flow is supersonic" in done.stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["precision=half"], "too coarse for"),
        (["boundary.xmax.heat.type=flux"], "is for a wall, and the flow passes this face"),
        (["boundary.ymax.heat.type=outflow"], "needs a face that the flow passes"),
        (["boundary.xmax={type='velocity', velocity=[0.04, 0, 0]}"], "xmax.heat.value is missing"),
        (["geometry.2.heat.power=1"], "is for bodies at rest"),
        (["heat.capacity=2 + u"], "one capacity for the whole fluid"),
        (["heat.conductivity=0.03 + u / 1e5"], "whose own conductivity is a number"),
        (["geometry.1.heat={diffusivity=1}"], "cannot be mixed with"),
        (
            ["opening=[{type='pressure', center=[30, 9, 12], normal='z', radius=2}]"],
            "does not go with [heat]",
        ),
    ],
)
def test_refusals(job, keys, message):
    assert message in job("lbm", DUCT).run(*keys, status=2).stderr


def test_heat_keys_need_their_partners(job):
    case = job("lbm", SLOT.replace(", gravity = [0, -1]", ""))
    assert "fluid.gravity is missing" in case.run(status=2).stderr
    plain = job("lbm")
    assert "has no effect" in plain.run("boundary.ymin.heat.value=1", status=2).stderr
    assert "needs [heat]" in plain.run("output.slice.field=temperature", status=2).stderr


@pytest.mark.parametrize("top", ["type='wall'", "velocity=[0.03, 0, 0]"])
def test_several_steps_in_a_pass_change_no_bit(job, top):
    """The box is large enough for a GPU's paired steps, and a report ends a pass."""
    deck = f"""
        precision = "single"
        domain.cells = [128, 64, 64]
        fluid = {{ viscosity = 0.02, gravity = [1e-4, 0, -1e-4] }}
        lbm.tau = 0.56
        heat = {{ diffusivity = 0.02, expansion = 1, initial = "sin(x / 5 + y * z / 200)" }}
        boundary.zmax = {{ {top} }}
        time.steps = 22
        [[geometry]]
        shape = "box"
        min = [30, 28, 50]
        max = [46, 33, 62]
        motion = {{ rotate = "0.3 * t", axis = [0.2, 0, 1] }}
    """
    passes, single = job("lbm", deck), job("lbm", deck)
    passes.run()
    single.run("output.report_every=1")
    assert_same_bits(passes.last(), single.last())
    assert passes.summary()["bodies"] == single.summary()["bodies"]
