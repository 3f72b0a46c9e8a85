"""Draws the last interface of two fluids with ParaView. Without a display, put xvfb-run in front.

python3 inputs/draw_interface.py results/bubble      # or pvpython
"""

import argparse
from pathlib import Path

from paraview import simple


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw the surface between two fluids")
    parser.add_argument("results", type=Path, help="the folder of a run in 3D")
    results = parser.parse_args().results
    fields = simple.OpenDataFile(str((results / "fields.xmf2").resolve()))
    view = simple.CreateRenderView(ViewSize=[760, 520], OrientationAxesVisibility=0)
    view.UseColorPaletteForBackground, view.Background = 0, [1, 1, 1]
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.GoToLast()
    surface = simple.Contour(fields, ContourBy=["POINTS", "fraction"], Isosurfaces=[0.5])
    shown = simple.Show(surface, view, DiffuseColor=[0.95, 0.6, 0.15], Specular=0.4)
    shown.ColorArrayName = ["POINTS", ""]
    simple.Show(simple.Outline(fields), view, DiffuseColor=[0.3] * 3)
    simple.Render(view)
    view.CameraFocalPoint, view.CameraPosition = [0, 0, 0], [0.45, -1, 0.3]
    view.CameraViewUp = [0, 0, 1]
    view.ResetCamera(True)
    simple.SaveScreenshot(str(results / "interface.png"), view)
    print(results / "interface.png")


if __name__ == "__main__":
    main()
