"""Scene numbers, the throw schedule and the accuracy measures shared by both peer scripts."""

from __future__ import annotations

import argparse
import json
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import BPoly
from scipy.ndimage import uniform_filter1d
from scipy.optimize import fsolve
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]
Figures = dict[str, object]

GRAVITY = 9.81
X, Z = np.array([1.0, 0.0, 0.0]), np.array([0.0, 0.0, 1.0])
THROW_START, THROW_END, LIFT_START, LIFT_END, KNOT_END = 1.5, 2.06, 4.06, 6.56, 8.06
LIFT = np.array([0.12, 0.0, 0.55])
THROW = 1.1 * Z + np.array([
    (0.7997, -0.0955, 0.1920), (0.4014, -0.1201, 0.2392), (2.1393, 0.0938, -0.3338), (-1.3780, -0.8675, 2.6763),
    (1.7898, 1.7733, -0.3805), (0.8518, -1.3020, 0.4817), (0.7160, 0.0488, -0.0500), (0.7729, -0.2453, 0.0154),
])  # fmt: skip
TIP_RADIUS, TIP_MASS = 0.014, 0.05


@dataclass(frozen=True)
class Chain:
    """A straight chain of equal capsules. Stiffness and damping are per joint, in SI units."""

    segments: int
    segment_length: float
    radius: float
    segment_mass: float
    friction: float
    stretch: float
    shear: float
    bend: float
    twist: float
    stretch_damping: float
    bend_damping: float


@dataclass(frozen=True)
class Scene:
    """A chain, where it starts and what holds it."""

    name: str
    chain: Chain
    start: Array
    direction: Array
    seconds: float
    dt: float
    held: bool = True
    ground: bool = False
    collide: bool = True
    others: tuple[tuple[Array, Array], ...] = ()  # where more copies of the chain start, and their directions


def rope(segments: int) -> Chain:
    length = 1.1 / 36
    return Chain(segments, length, 0.005, 0.05 * length, 1.0, 2e5, 2e5, 2e-3, 2e-3, 0.5, 1e-4)


def cable(total_length: float, zeta: float) -> Chain:
    """A 3 mm cable of the cable_usb_composite card, with damping ratio `zeta` in its first cantilever mode."""
    radius, density, young, poisson, length = 0.003, 1168.0, 7.7e6, 0.3, total_length / 20
    area, inertia, rigidity = math.pi * radius**2, math.pi * radius**4 / 4, young / (2 + 2 * poisson)
    first_mode = 3.516 * math.sqrt(young * inertia / (density * area)) / total_length**2
    bend = young * inertia / length
    return Chain(20, length, radius, density * area * length, 0.4, young * area / length, 0.9 * rigidity * area / length,
                 bend, 2 * rigidity * inertia / length, 0.0, 2 * zeta / first_mode * bend)  # fmt: skip


def pile(rods: int) -> Scene:
    """The drop of `rod_pile`: level cables, one above the other, spread like a sunflower's seeds."""
    length, placed = 0.3, []
    for index in range(rods):
        around, heading = index * math.pi * (3 - math.sqrt(5)), index * 1.1
        direction = np.array([math.cos(heading), math.sin(heading), 0.0])
        reach = 0.02 * math.sqrt(index)
        middle = np.array([reach * math.cos(around), reach * math.sin(around), 0.007 * (index + 1)])
        placed.append((middle - length / 2 * direction, direction))
    return Scene("pile", cable(length, 0.02), *placed[0], 1.0, 1.25e-3, held=False, ground=True, others=tuple(placed[1:]))


def make_scene(args: argparse.Namespace) -> Scene:
    if args.scene == "knot":
        return Scene("knot", rope(36), THROW[0], -Z, KNOT_END, 1 / 1920, ground=True)
    if args.scene == "ground":
        return Scene("ground", cable(0.4, 0.02), 0.05 * Z, X, 1.0, 1.25e-3, held=False, ground=True)
    if args.scene == "cantilever":
        return Scene("cantilever", cable(0.1, 0.7), 0 * Z, X, 3.0, 1.25e-3, collide=False)
    if args.scene == "pile":
        return pile(args.rods)
    tilt = math.radians(30)
    return Scene("scale", rope(args.segments), 0 * Z, math.sin(tilt) * X - math.cos(tilt) * Z, 0.1, 1 / 1920)


def parser() -> argparse.ArgumentParser:
    cli = argparse.ArgumentParser()
    cli.add_argument("scene", choices=["knot", "ground", "cantilever", "scale", "pile"])
    cli.add_argument("--dt", type=float, help="step in seconds (default: the scene's)")
    cli.add_argument("--segments", type=int, default=36, help="scale only")
    cli.add_argument("--rods", type=int, default=5, help="pile only, which only Newton runs")
    return cli


def root_schedule(dt: float, steps: int) -> tuple[Array, Rotation]:
    """Handle tip and root frame (local z along the rope) at times 0, dt, ..., steps * dt."""
    time = dt * np.arange(steps + 1)
    lift = np.clip((time - LIFT_START) / (LIFT_END - LIFT_START), 0, 1)[:, None]
    tip = BPoly(THROW[:, None], [THROW_START, THROW_END])(np.clip(time, THROW_START, THROW_END))
    tip += (3 * lift**2 - 2 * lift**3) * LIFT
    velocity = np.gradient(tip, dt, axis=0)
    speed = np.linalg.norm(velocity, axis=1, keepdims=True)
    trail = np.minimum(speed / 2.5, 0.85)
    axis = unit((trail - 1) * Z - trail * velocity / np.maximum(speed, 1e-9))
    axis = unit(uniform_filter1d(axis, max(1, int(0.02 / dt)), axis=0, mode="nearest"))
    axis[time <= THROW_START] = -Z
    turns = Rotation.from_quat(np.c_[np.cross(axis[:-1], axis[1:]), 1 + dot(axis[:-1], axis[1:])]).as_matrix()
    frames = [frame_along(-Z).as_matrix()]
    for turn in turns:
        frames.append(turn @ frames[-1])
    return tip, Rotation.from_matrix(np.array(frames))


def frame_along(direction: Array) -> Rotation:
    """Turns z onto a unit vector."""
    return Rotation.from_euler("yz", [math.acos(direction[2]), math.atan2(direction[1], direction[0])])


def dot(a: Array, b: Array) -> Array:
    return np.sum(a * b, axis=-1)


def unit(v: Array) -> Array:
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def segment_distance(p: Array, u: Array, q: Array, v: Array) -> Array:
    """Distance between the segments p + s u and q + t v, with s and t in [0, 1]."""
    w, uu, uv, vv = p - q, dot(u, u), dot(u, v), np.maximum(dot(v, v), 1e-30)
    s = np.clip((uv * dot(v, w) - vv * dot(u, w)) / np.maximum(uu * vv - uv**2, 1e-60), 0, 1)
    t = np.clip((uv * s + dot(v, w)) / vv, 0, 1)
    s = np.clip((uv * t - dot(u, w)) / uu, 0, 1)
    return np.linalg.norm(w + s[..., None] * u - t[..., None] * v, axis=-1)


def exact_tip_drop(chain: Chain, extensible: bool) -> float:
    """Large-deflection statics of the chain with its first link fixed level and weights at link centres."""
    length, weight = chain.segment_length, chain.segment_mass * GRAVITY
    load = weight * np.arange(chain.segments - 1, 0, -1)  # carried by each joint
    axial, lateral = (1 / chain.stretch, 1 / chain.shear) if extensible else (0.0, 0.0)

    def offsets(slope: Array) -> tuple[Array, Array]:
        parent = np.r_[0.0, slope[:-1]]
        sin, cos = np.sin(parent), np.cos(parent)
        return load * sin * cos * (axial - lateral), load * (axial * sin**2 + lateral * cos**2)

    def residual(slope: Array) -> Array:
        lever = (load - weight / 2) * length * np.cos(slope) + load * offsets(slope)[0]
        return chain.bend * np.diff(slope, prepend=0.0) - np.cumsum(lever[::-1])[::-1]

    slope = fsolve(residual, np.zeros(len(load)), xtol=1e-12)
    return float(length * np.sin(slope).sum() + offsets(slope)[1].sum())


def accuracy(scene: Scene, times: Array, heads: Array, tails: Array, extensible: bool) -> Figures:
    """Figures in SI units, from sampled capsule end points, each of shape (samples, segments, 3)."""
    if not np.isfinite(heads).all():
        return {"stable": False}
    chain = scene.chain
    nodes = np.concatenate([heads, tails[:, -1:]], axis=1)
    figures: Figures = {"stable": True}
    if scene.name == "knot":
        i, j = np.triu_indices(chain.segments, 2)
        nearest = min(segment_distance(h[i], s[i], h[j], s[j]).min() for h, s in zip(heads, tails - heads))
        figures |= {"points": nodes[-1].tolist(), "peak_overlap": max(0.0, 2 * chain.radius - nearest)}
    elif scene.name == "ground":
        depth = chain.radius - nodes[..., 2].min(axis=1)
        figures |= {
            "peak_overlap": depth.max(),
            "rest_overlap": depth[-1],
            "rebound": -depth[np.argmax(times > 0.11) :].min(),  # it lands at 0.098 s
        }
    elif scene.name == "cantilever":
        drop = scene.start[2] - nodes[-1, -1, 2]
        figures["sag_error"] = drop / exact_tip_drop(chain, extensible) - 1
    elif scene.name == "pile":
        figures["height"] = heads[-1, :, 2].max() + chain.radius
    else:
        figures["tip_travel"] = np.linalg.norm(nodes[-1, -1] - nodes[0, -1])
    return figures


def report(scene: Scene, version: str, step: float, cost: float, figures: Figures) -> None:
    """Prints the result as one line of JSON. `cost` is CPU seconds per simulated second."""
    print(json.dumps({"scene": scene.name, "version": version, "step": step, "cost": cost} | figures))
