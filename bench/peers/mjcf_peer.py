"""Steps an MJCF file that has a composite cable in native MuJoCo, and prints one line of JSON."""

import argparse
import json
import sys
import time
from pathlib import Path

import mujoco


def link_ends(model: mujoco.MjModel, data: mujoco.MjData) -> list[list[float]]:
    mujoco.mj_kinematics(model, data)
    links = [body for body in range(model.nbody) if model.body(body).name.startswith("B_")]
    return [*data.xpos[links].tolist(), data.site("S_last").xpos.tolist()]


def main() -> None:
    cli = argparse.ArgumentParser()
    cli.add_argument("mjcf", help="the file's text")
    cli.add_argument("seconds", type=float)
    cli.add_argument("step", type=float)
    args = cli.parse_args()
    # Without this, an unstable run leaves a log file in the working folder.
    mujoco.set_mju_user_warning(lambda _: None)
    # conda-forge keeps the plugins outside the Python package.
    for library in Path(sys.prefix).glob("bin/mujoco_plugin/*elasticity*"):
        mujoco.mj_loadPluginLibrary(str(library))
    model = mujoco.MjModel.from_xml_string(args.mjcf)
    data = mujoco.MjData(model)
    model.opt.timestep = args.step
    start = link_ends(model, data)
    began = time.process_time()
    mujoco.mj_step(model, data, nstep=round(args.seconds / args.step))
    cost = (time.process_time() - began) / args.seconds
    figures = {"step": args.step, "cost": cost, "stable": not data.warning.number.any()}
    print(json.dumps({"version": mujoco.__version__, **figures, "start": start, "points": link_ends(model, data)}))


if __name__ == "__main__":
    main()
