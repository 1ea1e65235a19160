"""Times native MuJoCo on one rod scene, as a chain of ball-jointed capsules, and prints one line of JSON."""

import time
from dataclasses import dataclass

import mujoco
import numpy as np
from mujoco import rollout

import common
from common import Array, Scene

CHUNK_SECONDS = 0.02  # simulated time per call into C
WELD_TIME = 0.001  # time constant of the weld that carries the rope's root
STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS
MOCAP = mujoco.mjtState.mjSTATE_MOCAP_POS | mujoco.mjtState.mjSTATE_MOCAP_QUAT


@dataclass(frozen=True)
class Settings:
    """What is tuned for each scene. The defaults are MuJoCo's, with the scene's step."""

    dt: float | None = None
    solver: mujoco.mjtSolver = mujoco.mjtSolver.mjSOL_NEWTON
    cone: mujoco.mjtCone = mujoco.mjtCone.mjCONE_PYRAMIDAL
    contact_time: float = 0.0  # solref's time constant; at least two steps is used


CHEAPEST_STABLE = {
    "knot": Settings(dt=1.8e-4, solver=mujoco.mjtSolver.mjSOL_PGS, contact_time=0.002),
    "ground": Settings(cone=mujoco.mjtCone.mjCONE_ELLIPTIC),
}


def build(scene: Scene, settings: Settings, dt: float) -> mujoco.MjModel:
    chain, length = scene.chain, scene.chain.segment_length
    spec = mujoco.MjSpec()
    spec.memory = 2**28
    spec.option.timestep = dt
    spec.option.solver = settings.solver
    spec.option.cone = settings.cone
    spec.option.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND  # one chain is one island
    if not scene.collide:
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    surface = {
        "friction": [chain.friction, 0, 0],
        "solref": [max(settings.contact_time, 2 * dt), 1],
        "solimp": [0.95, 0.95, 1e-3, 0.5, 2],
    }
    pose = {"pos": scene.start, "quat": common.frame_along(scene.direction).as_quat(scalar_first=True)}
    body = root = spec.worldbody.add_body(name="root", **pose)
    for index in range(chain.segments):
        if index:
            body = body.add_body(pos=length * common.Z)
            body.add_joint(type=mujoco.mjtJoint.mjJNT_BALL, stiffness=chain.bend, damping=chain.bend_damping)
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[chain.radius, length / 2, 0],
                      pos=length / 2 * common.Z, mass=chain.segment_mass, **surface)  # fmt: skip
    if scene.name == "knot" or not scene.held:
        root.add_freejoint()
    if scene.name == "knot":
        body.add_geom(size=[common.TIP_RADIUS, 0, 0], pos=length * common.Z, mass=common.TIP_MASS, **surface)
        # A child of a mocap body would feel no acceleration, so a heavy free root is welded to the mocap instead.
        root.add_geom(size=[0.05, 0, 0], mass=10.0, contype=0, conaffinity=0)
        spec.worldbody.add_body(name="hand", mocap=True, **pose)
        spec.add_equality(type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, name1="hand", name2="root",
                          data=[0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1], solref=[max(WELD_TIME, 2 * dt), 1],
                          solimp=[0.9999, 0.9999, 1e-3, 0.5, 2])  # fmt: skip
    if scene.ground:
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], **surface)
    return spec.compile()


def end_points(model: mujoco.MjModel, scene: Scene, positions: Array) -> tuple[Array, Array]:
    data, links = mujoco.MjData(model), slice(1, scene.chain.segments + 1)
    heads, axes = [], []
    for qpos in positions:
        data.qpos = qpos
        mujoco.mj_kinematics(model, data)
        heads.append(data.xpos[links].copy())
        axes.append(data.xmat[links, 2::3].copy())
    return np.array(heads), np.array(heads) + scene.chain.segment_length * np.array(axes)


def main() -> None:
    args = common.parser().parse_args()
    scene = common.make_scene(args)
    settings = CHEAPEST_STABLE.get(scene.name, Settings())
    dt = args.dt or settings.dt or scene.dt
    steps, chunk = round(scene.seconds / dt), max(1, round(CHUNK_SECONDS / dt))
    model = build(scene, settings, dt)
    data = mujoco.MjData(model)

    control = None
    if scene.name == "knot":
        lead = round(2 * max(WELD_TIME / dt, 2))  # a critically damped weld trails its target by two time constants
        tip, frames = common.root_schedule(dt, steps + lead)
        control = np.c_[tip, frames.as_quat(scalar_first=True)][lead:]
    states = np.zeros((steps + 1, mujoco.mj_stateSize(model, STATE)))
    mujoco.mj_getState(model, data, states[0], STATE)
    cpu, warnings = np.zeros(steps + 1), 0
    for first in range(0, steps, chunk):
        last = min(first + chunk, steps)
        began = time.process_time()
        rollout.rollout([model], [data], states[None, first], None if control is None else control[None, first:last],
                        control_spec=MOCAP, nstep=last - first, initial_warmstart=data.qacc_warmstart[None].copy(),
                        state=states[None, first + 1 : last + 1], skip_checks=True)  # fmt: skip
        cpu[first + 1 : last + 1] = (time.process_time() - began) / (last - first)
        if warnings := int(data.warning.number.sum()):
            break

    stride = max(1, round(1e-3 / dt))
    times, positions = dt * np.arange(steps + 1)[::stride], states[::stride, 1 : 1 + model.nq]
    figures: common.Figures = {"stable": False}
    if not warnings:
        heads, tails = end_points(model, scene, positions)
        figures = common.accuracy(scene, times, heads, tails, extensible=False)
    common.report(scene, mujoco.__version__, dt, cpu.sum() / (last * dt), figures)


if __name__ == "__main__":
    main()
