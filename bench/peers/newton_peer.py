"""Times Newton's SolverVBD on one rod scene and prints one line of JSON."""

import math
import time

import numpy as np
import warp as wp
from scipy.spatial.transform import Rotation

wp.config.enable_backward = False
wp.config.optimization_level = 3

import newton

import common
from common import Scene

STEPS_PER_SAMPLE = 2  # even, so a captured graph ends on the state buffer it began with
CONTACT_GAP = 0.005  # contact search distance per shape, m
CONTACTS_PER_SEGMENT = 8


@wp.kernel
def move_root(path: wp.array[wp.transform], cursor: wp.array[int], poses: wp.array[wp.transform]):
    cursor[0] = wp.min(cursor[0] + 1, path.shape[0] - 1)
    poses[0] = path[cursor[0]]


def build(scene: Scene) -> newton.Model:
    chain = scene.chain
    builder = newton.ModelBuilder()
    builder.rigid_gap = CONTACT_GAP

    def surface(density: float) -> newton.ModelBuilder.ShapeConfig:
        return builder.ShapeConfig(density=density, ke=1e5, kd=0.0, mu=chain.friction, has_shape_collision=scene.collide)

    for start, direction in ((scene.start, scene.direction), *scene.others):
        points = start + np.outer(chain.segment_length * np.arange(chain.segments + 1), direction)
        frames = np.tile(common.frame_along(direction).as_quat(), (chain.segments, 1))
        volume = math.pi * chain.radius**2 * (chain.segment_length + 4 / 3 * chain.radius)
        bodies, _ = builder.add_rod(
            rod=newton.Rod(points, quaternions=frames, radius=chain.radius),
            cfg=surface(chain.segment_mass / volume),
            stretch_stiffness=chain.stretch,
            stretch_damping=chain.stretch_damping,
            shear_stiffness=chain.shear,
            shear_damping=chain.stretch_damping,
            bend_stiffness=chain.bend,
            bend_damping=chain.bend_damping,
            twist_stiffness=chain.twist,
            twist_damping=chain.bend_damping,
            body_frame_origin="com",
        )
    if scene.name == "knot":
        builder.add_shape_sphere(
            bodies[-1],
            xform=wp.transform((0.0, 0.0, chain.segment_length / 2), wp.quat_identity()),
            radius=common.TIP_RADIUS,
            cfg=surface(common.TIP_MASS / (4 / 3 * math.pi * common.TIP_RADIUS**3)),
        )
    if scene.held:
        builder.body_mass[0] = builder.body_inv_mass[0] = 0.0
        builder.body_inertia[0] = builder.body_inv_inertia[0] = wp.mat33(0.0)
    if scene.ground:
        builder.add_ground_plane(cfg=surface(0.0))
    builder.color()
    return builder.finalize(device="cpu")


class Simulation:
    """One model with its solver, contacts and the two state buffers."""

    def __init__(self, scene: Scene, iterations: int, dt: float, steps: int) -> None:
        self.dt = dt
        model = build(scene)
        self.pipeline = self.contacts = self.path = None
        if scene.collide:
            self.pipeline = newton.CollisionPipeline(
                model,
                broad_phase="explicit",
                rigid_contact_max=CONTACTS_PER_SEGMENT * model.body_count,
                contact_matching="latest",
                verify_buffers=False,
            )
            self.contacts = self.pipeline.contacts()
        self.solver = newton.solvers.SolverVBD(
            model,
            iterations=iterations,
            rigid_compliant_alm=True,
            rigid_contact_history=scene.collide,
        )
        self.state, self.spare, self.control = model.state(), model.state(), model.control()
        if scene.name == "knot":
            tip, frames = common.root_schedule(dt, steps)
            centre = tip + frames.apply(scene.chain.segment_length / 2 * common.Z)
            self.path = wp.array(np.c_[centre, frames.as_quat()], dtype=wp.transform)
            self.cursor = wp.zeros(1, dtype=int)

    def advance(self) -> None:
        for _ in range(STEPS_PER_SAMPLE):
            if self.path is not None:
                wp.launch(move_root, dim=1, inputs=[self.path, self.cursor, self.state.body_q])
            if self.pipeline is not None:
                self.pipeline.collide(self.state, self.contacts)
            self.solver.step(self.state, self.spare, self.control, self.contacts, self.dt)
            self.state, self.spare = self.spare, self.state


def main() -> None:
    cli = common.parser()
    cli.add_argument("--iterations", type=int, default=10)
    args = cli.parse_args()
    scene = common.make_scene(args)
    dt = args.dt or scene.dt
    samples = round(scene.seconds / dt / STEPS_PER_SAMPLE)
    sim = Simulation(scene, args.iterations, dt, samples * STEPS_PER_SAMPLE)

    poses, cpu = [sim.state.body_q.numpy().copy()], 0.0
    sim.advance()  # untimed: compiles the kernels and sizes the lazy buffers
    poses.append(sim.state.body_q.numpy().copy())
    with wp.ScopedCapture() as capture:
        sim.advance()
    for _ in range(samples - 1):
        began = time.process_time()
        wp.capture_launch(capture.graph)
        cpu += time.process_time() - began
        poses.append(sim.state.body_q.numpy().copy())

    history = np.array(poses, dtype=np.float64)
    times = dt * STEPS_PER_SAMPLE * np.arange(samples + 1)
    figures: common.Figures = {"stable": False}
    if np.isfinite(history).all():
        centres = history[..., :3]
        half = Rotation.from_quat(history[..., 3:].reshape(-1, 4)).apply(scene.chain.segment_length / 2 * common.Z)
        half = half.reshape(centres.shape)
        figures = common.accuracy(scene, times, centres - half, centres + half, extensible=True)
    common.report(scene, newton.__version__, dt, cpu / (times[-1] - times[1]), figures)


if __name__ == "__main__":
    main()
