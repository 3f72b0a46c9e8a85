"""Small meshes as (triangles, 3, 3) arrays, and files of them."""

import struct

import numpy as np

CUBE_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
OBLIQUE = np.array([6, 3, 2]) / 7


def quads(*corners):
    return np.array([three for a, b, c, d in corners for three in ((a, b, c), (a, c, d))], float)


def cuboid(size, low=0):
    """Two triangles for each face, from xmin to zmax."""
    corners = np.array(list(np.ndindex(2, 2, 2))) * size + low
    return quads(*(corners[list(face)] for face in CUBE_FACES))


def ring(centre, axis, radius, count=48):
    across = np.cross(axis, [0.1, 0.2, 1])
    ways = [way / np.linalg.norm(way) for way in (across, np.cross(axis, across))]
    angles = 2 * np.pi * np.arange(count) / count
    return centre + radius * np.stack([np.cos(angles), np.sin(angles)], axis=1) @ ways


def tube(start, end, radius):
    """Open at both ends."""
    first, last = (ring(centre, np.subtract(end, start), radius) for centre in (start, end))
    return quads(*zip(first, np.roll(first, -1, 0), np.roll(last, -1, 0), last, strict=True))


def disc(centre, normal, radius):
    rim = ring(centre, normal, radius)
    return np.stack([rim, np.roll(rim, -1, 0), np.broadcast_to(centre, rim.shape)], axis=1)


def binary_stl(triangles):
    body = b"".join(struct.pack("<12fH", 0, 0, 0, *corners.ravel(), 0) for corners in triangles)
    return b"solid, but binary".ljust(80) + struct.pack("<I", len(triangles)) + body


def ascii_stl(triangles, name="part"):
    facets = "".join(
        "FACET NORMAL 0 0 0\r\n OUTER LOOP\r\n"
        + "".join(f"\tVERTEX {x:E} {y:E} {z:E}\r\n" for x, y, z in corners)
        + " ENDLOOP\r\nENDFACET\r\n"
        for corners in triangles
    )
    return f"SOLID {name}\r\n{facets}ENDSOLID".encode()


def obj(triangles, name="part"):
    """Its corners are counted backwards, so that such files can be joined."""
    faces = "".join(
        "".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f -3 -2 -1\n" for corners in triangles
    )
    return f"g {name}\n{faces}".encode()


def ply(triangles, order=None):
    """As text, or in that byte order."""
    kind = {None: "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    head = f"ply\nformat {kind} 1.0\nelement vertex {3 * len(triangles)}\n"
    head += "".join(f"property float {axis}\n" for axis in "xyz")
    head += f"element face {len(triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
    faces = [(3, k, k + 1, k + 2) for k in range(0, 3 * len(triangles), 3)]
    if order is None:
        rows = [*triangles.reshape(-1, 3), *faces]
        return (head + "".join(" ".join(map(str, row)) + "\n" for row in rows)).encode()
    body = b"".join(struct.pack(f"{order}B3i", *face) for face in faces)
    return head.encode() + triangles.astype(f"{order}f4").tobytes() + body


def with_files(case, files):
    for name, content in files.items():
        case.deck.with_name(name).write_bytes(content)
    return case


def busy_vessel(job, ranks=1):
    """A branching pipe with a vane, which has all that a flow through real parts can use."""
    deck = """
        domain = { margin = 1.3, spacing = 1 }
        reference = { velocity = 0.05, direction = "x" }
        fluid.viscosity = "0.02 + 0.08 / (1 + 300 * shear_rate)"
        geometry = [
          { name = "wall", shape = "mesh", file = "pipes.obj", invert = true },
          { name = "vane", shape = "mesh", file = "vane.obj", sheet = true },
        ]
        waveform = [{ name = "pulse", file = "pulse.csv", period = 16 }]
        time.steps = 31
        average = { start = 3, every = 2, reynolds_stress = true }
        output = { report_every = 1, q_criterion = true }
        [[opening]]
        name = "in"
        near = [0, 0, 0]
        type = "flow_rate"
        flow_rate = "pulse(t)"
        [[opening]]
        name = "trunk"
        near = [18, 9, 6]
        type = "windkessel"
        resistance = [0.001, 0.01]
        compliance = 500
        [[opening]]
        name = "branch"
        near = [11, -7, 4]
        type = "pressure"
        pressure = "1e-4 * sin(t / 5 + x)"
    """
    trunk, branch = tube([0, 0, 0], 21 * OBLIQUE, 4), tube(9 * OBLIQUE, [11, -7, 4], 2.7)
    files = {
        "pipes.obj": obj(trunk, "trunk") + obj(branch, "branch"),
        "vane.obj": obj(disc(4 * OBLIQUE, [1, 2, 5], 2)),
        "pulse.csv": b"t,q\n0,0\n4,1\n12,-0.7\n",
    }
    return with_files(job("lbm", deck, ranks), files)
